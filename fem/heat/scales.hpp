#pragma once

#include "fem/heat/gauges.hpp"
#include "fem/heat/problem.hpp"

namespace fieldcast::fem::heat {

/// The natural sizes of things in one problem at one time, against which errors are judged.
struct Scales {
  /// Of a gauge whose reading has this `size`.
  [[nodiscard]] double of(const Gauge& gauge, double size) const;

  double span = 0;  ///< See temperature_span().
  double flow = 0;  ///< Half of all that enters and leaves.
  double heat = 0;  ///< Its integral over time.
  double time = 0;
};

/// Temperatures that differ by less are alike.
[[nodiscard]] inline double least_span(const Range& seen) {
  return 1e-6 * (1 + std::abs(seen.high));
}

/// The range of temperatures in a problem whose body has `seen` these, in kelvin. Collective.
[[nodiscard]] double temperature_span(const Problem& problem, Range seen);

/// By how much to widen a band that comes from the `change` between two meshes, one `ratio` times
/// finer than the other. A layer far thinner than a cell takes a temperature in proportion to that
/// ratio, and a change which nears that says little about how much more is to come.
[[nodiscard]] double widening_for(double change, double scale, double ratio);

}  // namespace fieldcast::fem::heat
