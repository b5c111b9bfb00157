#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string_view>

namespace fieldcast::campaign {

/// A result at one cell size or time step.
struct GridSample {
  double size = 0;
  double value = 0;
};

enum class Trend {
  unknown,      ///< Fewer than three samples.
  settled,      ///< The changes are too small to show an order.
  monotone,     ///< The changes keep their sign and shrink.
  oscillating,  ///< The changes alternate in sign.
  irregular,    ///< The changes keep their sign, but the last breaks the pattern.
  diverging,    ///< The changes hardly shrink, as at a singularity.
};
[[nodiscard]] std::string_view to_string(Trend trend);

struct Extrapolation {
  Trend trend = Trend::unknown;
  std::optional<double> order;  ///< The observed order of convergence, if the trend is monotone.
  /// Richardson's extrapolation if monotone; the last value if settled.
  std::optional<double> limit;
  /// The exact result should lie within this of the last value. Infinite if nothing bounds it.
  double error = std::numeric_limits<double>::infinity();

  /// Whether the order is below what quadratic elements give on a smooth solution.
  [[nodiscard]] bool slow() const { return order && *order < 1.4; }
};

/// Classifies a refinement sequence, given from coarse to fine. For a monotone one, the error is
/// the grid-convergence index. Changes below `negligible` never count as divergence.
[[nodiscard]] Extrapolation extrapolate(std::span<const GridSample> samples, double negligible = 0);

}  // namespace fieldcast::campaign
