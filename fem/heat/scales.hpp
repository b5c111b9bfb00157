#pragma once

#include "fem/heat/monitors.hpp"
#include "fem/heat/problem.hpp"

namespace fieldcast::fem::heat {

/// The characteristic magnitudes of one problem at one time, to which errors are relative.
struct Scales {
  /// The scale of a monitor whose value has the magnitude `size`.
  [[nodiscard]] double of(const Monitor& monitor, double size) const;

  double span = 0;  ///< See temperature_span().
  double flow = 0;  ///< Half the sum of the absolute heat flows.
  double heat = 0;  ///< The time integral of `flow`.
  double time = 0;
};

/// The smallest difference of temperature that is significant.
[[nodiscard]] inline double least_span(const Range& seen) {
  return 1e-6 * (1 + std::abs(seen.high));
}

/// The range of temperatures in a problem whose body has `seen` these, in kelvin. Collective.
[[nodiscard]] double temperature_span(const Problem& problem, Range seen);

/// The safety factor for a band that comes from the `change` between two meshes, one `ratio` times
/// finer than the other. It grows as the change nears that of an unresolved boundary layer, for
/// which the meshes are outside the asymptotic range.
[[nodiscard]] double widening_for(double change, double scale, double ratio);

}  // namespace fieldcast::fem::heat
