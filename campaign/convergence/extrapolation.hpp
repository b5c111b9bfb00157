#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string_view>

namespace fieldcast::campaign {

/// A result at one cell size or time step.
struct Sample {
  double size = 0;
  double value = 0;
};

enum class Trend {
  unknown,      ///< Fewer than three samples.
  settled,      ///< The changes are too small to show an order.
  monotone,     ///< They keep their sign and shrink.
  oscillating,  ///< They change sign.
  irregular,    ///< They keep their sign, but the last broke the pattern.
  diverging,    ///< They keep their sign and hardly shrink, as at a singularity.
};
[[nodiscard]] std::string_view to_string(Trend trend);

struct Extrapolation {
  Trend trend = Trend::unknown;
  std::optional<double> order;  ///< Observed; only if monotone.
  std::optional<double> limit;  ///< By Richardson's rule if monotone; the last value if settled.
  /// The exact result should lie within this of the last value. Infinite if nothing bounds it.
  double error = std::numeric_limits<double>::infinity();

  /// Whether the order is below what quadratic elements give on a smooth solution.
  [[nodiscard]] bool slow() const { return order && *order < 1.4; }
};

/// Judges a sequence, given from coarse to fine. For a monotone one, the error is a
/// grid-convergence index. Changes below `negligible` are never taken as a sign of divergence.
[[nodiscard]] Extrapolation extrapolate(std::span<const Sample> samples, double negligible = 0);

}  // namespace fieldcast::campaign
