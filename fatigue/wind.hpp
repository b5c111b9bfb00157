#pragma once

#include "fatigue/rotor.hpp"

namespace fieldcast::fatigue {

/// A study's `[model.wind]`: turbulence along x, on a rotor that is producing or parked.
class Wind {
 public:
  Wind(const Section& section, std::span<const Input> inputs);

  [[nodiscard]] const Hub& hub() const { return hub_; }
  /// The frequency up to which turning loads the tower, or zero without a turning rotor.
  [[nodiscard]] double highest_harmonic(std::span<const Input> inputs) const {
    return rotor_ ? rotor_->highest_harmonic(inputs) : 0;
  }

  [[nodiscard]] HubLoad load(const Record& record, std::span<const double> inputs,
                             std::uint64_t seed) const;

 private:
  /// The harmonics of the wind along the rotor's axis. Sets the inflow's scales.
  [[nodiscard]] Harmonics axial_wind(Inflow& inflow, const Record& record,
                                     std::uint64_t seed) const;

  Hub hub_;
  Expression speed_;
  Expression turbulence_;
  Expression thrust_coefficient_;
  Expression diameter_;
  Expression misalignment_;
  Expression air_density_{1.225};
  bool averaged_ = false;
  std::optional<Expression> thrust_slope_;
  Expression control_frequency_{0.1};
  Expression parked_;
  Expression parked_coefficient_;
  std::optional<Rotor> rotor_;
};

}  // namespace fieldcast::fatigue
