#pragma once

#include "fatigue/record.hpp"
#include "fem/mesh/selection.hpp"

namespace fieldcast::fatigue {

/// The force of a rotor along its axis.
struct Thrust {
  Harmonics force;  ///< The thrust on a stationary hub.
  Eigen::Vector2d axis = Eigen::Vector2d::UnitX();
  double damping = 0;  ///< Aerodynamic damping: the thrust lost per unit axial speed of the hub.
};

/// A study's `[model.wind]`: turbulence along x, through a rotor's thrust curve.
class Wind {
 public:
  Wind(const Section& section, std::span<const Input> inputs);

  /// The surface that carries the rotor, and where its thrust acts.
  [[nodiscard]] const fem::Selection& on() const { return on_; }
  [[nodiscard]] const fem::Point& hub() const { return hub_; }

  [[nodiscard]] Thrust thrust(const Record& record, std::span<const double> inputs,
                              std::uint64_t seed) const;

 private:
  fem::Selection on_;
  fem::Point hub_;
  Expression speed_;
  Expression turbulence_;
  Expression thrust_coefficient_;
  Expression diameter_;
  Expression misalignment_;
  Expression air_density_{1.225};
  bool averaged_ = false;
};

}  // namespace fieldcast::fatigue
