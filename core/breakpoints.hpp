#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/inputs.hpp"

namespace fieldcast {

struct Study;

/// An input value at which a formula has a kink, a jump or a sharp bend, which a smooth fit through
/// other points would miss.
struct Breakpoint {
  enum class Kind {
    kink,  ///< A row of `interp`, or where `abs`, `min` or `max` turns.
    jump,  ///< One side of a step. Each step gives two, a millionth of the range to either side.
    bend,  ///< The top or a foot of a narrow peak, or a shoulder of a steep slope.
  };
  std::size_t input = 0;
  double value = 0;
  Kind kind = Kind::kink;
  /// The size of the feature relative to the formula's range: 1 for a step, 2 for a peak.
  double size = 0;
  /// Every input's value where it was found, with NaN for those that have no bearing on it.
  std::vector<double> point;
};

/// The breakpoints inside the inputs' ranges, largest first, and at most 64 for each input. Text
/// that is not a formula is ignored, as are terms that depend on position, time or temperature.
[[nodiscard]] std::vector<Breakpoint> find_breakpoints(std::span<const std::string> formulas,
                                                       std::span<const Input> inputs);

/// The breakpoints of every formula in a study's `[model]` and `[outputs]`.
[[nodiscard]] std::vector<Breakpoint> find_breakpoints(const Study& study);

}  // namespace fieldcast
