#pragma once

#include "fem/solid/modes/mode_tracking.hpp"
#include "fem/solid/system.hpp"

namespace fieldcast::fem {

/// The free vibration of a solid, about its equilibrium if it is loaded. All calls are collective.
class Vibration {
 public:
  /// Both must outlive this.
  Vibration(const Solid& solid, System& system) : solid_(solid), system_(system) {}

  /// The lowest elastic modes. `guess` holds this rank's share of approximate ones, if any.
  [[nodiscard]] Modes modes(int count, const Vectors& guess);

  /// Compares `modes` with `reference`, whose shapes are given as this solid's unknowns.
  [[nodiscard]] ModeCorrelation compare(const Modes& reference, const Modes& modes) const;

  /// The effective modal mass fractions along x, y and z, with a row for each mode.
  [[nodiscard]] Vectors effective_masses(const Modes& modes) const;
  /// Under spin, the change of each frequency that the Coriolis forces would make, from their
  /// coupling of the `modes` in pairs.
  [[nodiscard]] Eigen::VectorXd coriolis_shifts(const Modes& modes) const;

 private:
  const Solid& solid_;
  System& system_;
};

/// Interpolates nodal fields onto another mesh of nearly the same body.
[[nodiscard]] Vectors carry_over(const Vectors& fields, const Mesh& from, const Mesh& to);

}  // namespace fieldcast::fem
