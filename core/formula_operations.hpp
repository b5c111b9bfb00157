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
  call,  ///< Of a function that the formula's owner supplies.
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
  /// Values that differ by less than the share `rounding` count as equal, wherever that decides a
  /// comparison, a whole number or a remainder. A function of one argument ignores `b`.
  using Apply = double (*)(double a, double b, double rounding);

  FormulaOperation operation;
  std::string_view text;
  /// How tightly an operator binds; how many arguments a function takes, or zero for any number.
  int rank = 0;
  Apply apply = nullptr;
};

[[nodiscard]] const OperationRule& rule_of(FormulaOperation operation);
/// Those written between their operands. None comes after another with which its text begins.
[[nodiscard]] std::span<const OperationRule> operator_rules();
[[nodiscard]] std::span<const OperationRule> function_rules();

[[nodiscard]] constexpr bool is_comparison(FormulaOperation operation) {
  return operation >= FormulaOperation::at_most && operation <= FormulaOperation::greater;
}
/// Whether its value is 0 or 1.
[[nodiscard]] constexpr bool is_test(FormulaOperation operation) {
  return operation >= FormulaOperation::either && operation <= FormulaOperation::greater;
}

/// `a`, or `b` if they differ only by rounding. Whole numbers are exact, however large.
[[nodiscard]] inline double rounded_to(double a, double b, double rounding) {
  if (!(std::abs(a - b) < rounding * std::abs(b))) [[likely]]
    return a;
  return a == std::floor(a) && b == std::floor(b) ? a : b;
}

/// The curve through `points`, which are x1, y1, x2, y2 and so on: linear between them, and
/// constant beyond. It needs is_in_order().
[[nodiscard]] double along_curve(double x, std::span<const double> points);
[[nodiscard]] bool is_in_order(std::span<const double> points);

}  // namespace fieldcast
