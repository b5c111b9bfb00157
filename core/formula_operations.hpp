#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>

namespace fieldcast {

/// What a node of a formula is.
enum class FormulaOperation : std::uint8_t {
  number,
  name,
  call,  ///< A call of a function that the formula's owner supplies.
  choice,
  negate,
  either,
  both,
  at_most,
  at_least,
  equal,
  unequal,
  less,
  greater,
  add,
  subtract,
  multiply,
  divide,
  power,
  abs,
  sqrt,
  exp,
  log,
  ln,
  log2,
  log10,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  sign,
  rint,
  floor,
  ceil,
  atan2,
  mod,
  min,
  max,
  sum,
  avg,
  interp,
};

struct OperationRule {
  /// `rounding` is the relative tolerance within which values count as equal in comparisons,
  /// rounding to integers and remainders. A function of one argument ignores `b`.
  using Apply = double (*)(double a, double b, double rounding);

  FormulaOperation operation;
  std::string_view text;
  /// An operator's precedence, or a function's number of arguments (zero for any number).
  int rank = 0;
  Apply apply = nullptr;
};

[[nodiscard]] const OperationRule& rule_of(FormulaOperation operation);
/// The infix operators. An operator is listed before any that is a prefix of it.
[[nodiscard]] std::span<const OperationRule> operator_rules();
[[nodiscard]] std::span<const OperationRule> function_rules();

[[nodiscard]] constexpr bool is_comparison(FormulaOperation operation) {
  return operation >= FormulaOperation::at_most && operation <= FormulaOperation::greater;
}
/// Whether the operation is a comparison or a logical operator.
[[nodiscard]] constexpr bool is_test(FormulaOperation operation) {
  return operation >= FormulaOperation::either && operation <= FormulaOperation::greater;
}

/// `a`, or `b` if they differ only by rounding. Whole numbers are exact, however large.
[[nodiscard]] inline double rounded_to(double a, double b, double rounding) {
  if (!(std::abs(a - b) < rounding * std::abs(b))) [[likely]]
    return a;
  return a == std::floor(a) && b == std::floor(b) ? a : b;
}

/// Piecewise-linear interpolation through `points` (x1, y1, x2, y2, ...), constant beyond the ends.
/// The points must satisfy is_in_order().
[[nodiscard]] double along_curve(double x, std::span<const double> points);
[[nodiscard]] bool is_in_order(std::span<const double> points);

}  // namespace fieldcast
