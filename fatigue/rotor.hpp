#pragma once

#include <optional>

#include "fatigue/hub.hpp"
#include "fatigue/rotor_admittance.hpp"
#include "fatigue/spectra.hpp"

namespace fieldcast::fatigue {

/// The flow through a rotor in one record.
struct Inflow {
  Kaimal spectrum;
  double radius = 0;
  Eigen::Vector2d axis = Eigen::Vector2d::UnitX();
  /// The factors that give each horizontal component's spectrum its full variance in the record.
  Eigen::Vector2d scales = Eigen::Vector2d::Zero();
  double thrust = 0;  ///< In the mean wind.
  double slope = 0;   ///< The thrust gained per unit of wind speed, at fixed pitch and rotor speed.
};

/// A study's `[model.wind.rotor]`: rigid blades that turn at a steady speed through turbulence,
/// shear and the tower's shadow.
class Rotor {
 public:
  Rotor(const Section& section, std::span<const Input> inputs);

  /// The top of the last peak of its loads, at the nominal inputs or at either end of their ranges.
  [[nodiscard]] double highest_harmonic(std::span<const Input> inputs) const;

  /// The share of a gust's amplitude that is left in its mean over the disc.
  [[nodiscard]] double averaging(const Inflow& inflow, double hertz) const;

  /// Adds what turning does to a `load` of six columns: the tilting moment and its damping, and the
  /// loads at the rotor's speed and at multiples of the blade-passing frequency.
  void add_turning(const Inflow& inflow, const Record& record, std::span<const double> inputs,
                   std::uint64_t seed, HubLoad& load) const;

 private:
  struct Shadow {
    Expression diameter;
    Expression distance;
  };

  /// The complex amplitudes of the thrust and the tilting moment from shear and the tower's shadow,
  /// as columns for each multiple of the blade-passing frequency. Azimuth zero is straight up.
  [[nodiscard]] Eigen::Matrix2Xcd steady_field_loads(const Inflow& inflow,
                                                     std::span<const double> inputs) const;

  Expression speed_;
  int blades_;
  RotorAdmittance admittance_;
  Expression mass_imbalance_;
  Expression thrust_imbalance_;
  Expression shear_;
  std::optional<Shadow> shadow_;
};

}  // namespace fieldcast::fatigue
