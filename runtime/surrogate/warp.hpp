#pragma once

namespace fieldcast {

/// A smooth, increasing map of [0, 1] onto itself: a logarithm of strength `pole`, then an
/// exponential of strength `power`. Up to scale it is (t + c)^(power / pole), a shifted Box-Cox
/// transform. Far outside [0, 1] it continues along its tangent.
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
