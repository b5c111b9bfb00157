#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/inputs.hpp"

namespace fieldcast {

struct Study;

/// A value of one input at which a formula does what no smooth fit through other values foresees.
struct Breakpoint {
  enum class Kind {
    kink,  ///< A row of `interp`, or where `abs`, `min` or `max` turns.
    jump,  ///< One side of a step. Each step gives two, a millionth of the range to either side.
    bend,  ///< The top or a foot of a narrow peak, or a shoulder of a steep slope.
  };
  std::size_t input = 0;
  double value = 0;
  Kind kind = Kind::kink;
  /// How sharply the formula turns, over all that it varies: 1 for a step, 2 for a peak's top.
  double size = 0;
  /// Every input's value where it was found, with NaN for those that have no bearing on it.
  std::vector<double> point;
};

/// The breakpoints inside the inputs' ranges, the largest first, and at most 64 for an input. Text
/// that is no formula is passed over, as are the parts of one that depend on place, time or
/// temperature.
[[nodiscard]] std::vector<Breakpoint> find_breakpoints(std::span<const std::string> formulas,
                                                       std::span<const Input> inputs);

/// Those of every formula in a study's `[model]` and `[outputs]`.
[[nodiscard]] std::vector<Breakpoint> find_breakpoints(const Study& study);

}  // namespace fieldcast
