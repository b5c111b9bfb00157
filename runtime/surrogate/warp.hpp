#pragma once

namespace fieldcast {

/// A smooth, rising map of [0, 1] onto itself: a logarithm of strength `pole`, then an exponential
/// of strength `power`. Up to scale it is (t + c)^(power / pole), so it holds every logarithm,
/// power and exponential of a shifted variable. Far outside [0, 1] it goes on along its tangent.
class Warp {
 public:
  Warp() = default;
  Warp(double pole, double power);

  [[nodiscard]] double pole() const { return pole_; }
  [[nodiscard]] double power() const { return power_; }
  [[nodiscard]] bool is_identity() const { return pole_ == power_; }
  [[nodiscard]] Warp inverse() const { return {power_, pole_}; }

  [[nodiscard]] double operator()(double t) const;

  struct Expansion {
    double value;
    double slope;
    double by_pole;  ///< The derivatives by the two strengths hold inside [0, 1].
    double by_power;
  };
  [[nodiscard]] Expansion expand(double t) const;

 private:
  double pole_ = 0;
  double power_ = 0;
  double pole_gain_ = 0;  ///< e^pole - 1.
  double power_gain_ = 0;
};

}  // namespace fieldcast
