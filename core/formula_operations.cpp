#include "core/formula_operations.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numbers>
#include <utility>

namespace fieldcast {
namespace {

template <class Comparison>
double compared(double a, double b, double rounding) {
  return Comparison()(rounded_to(a, b, rounding), b) ? 1 : 0;
}

double rounded_down(double a, double rounding) {
  return std::floor(rounding > 0 ? rounded_to(a, std::nearbyint(a), rounding) : a);
}

/// A simple fraction within `margin` of `share`, by its continued fraction; or else `share`.
double as_simple_fraction(double share, double margin) {
  std::array<double, 2> top{0, 1}, bottom{1, 0};
  for (double rest = share;; rest = 1 / rest) {
    const double whole = std::floor(rest);
    top = {top[1], whole * top[1] + top[0]};
    bottom = {bottom[1], whole * bottom[1] + bottom[0]};
    if (!(bottom[1] <= 1e5)) return share;
    if (std::abs(share * bottom[1] - top[1]) <= margin * bottom[1]) return top[1] / bottom[1];
    rest -= whole;
  }
}

double remainder_of(double a, double b, double rounding) {
  const double cycles = a / b;
  const double rest = a - b * std::floor(cycles);
  if (rounding == 0 || (a == std::floor(a) && b == std::floor(b))) return rest;
  // The remainder is small, but has the rounding error of `a`. A comparison could not tell.
  const double share = as_simple_fraction(rest / b, rounding * std::abs(cycles));
  return share == rest / b ? rest : share < 1 ? share * b : 0;
}

double raised(double a, double b, double /*rounding*/) {
  return b == 2 ? a * a : b == 3 ? a * a * a : b == 4 ? a * a * a * a : std::pow(a, b);
}

constexpr auto operation_rules = [] {
  using enum FormulaOperation;
  return std::to_array<OperationRule>({
      {number},
      {name},
      {call},
      {choice},
      {negate, "-", 5, [](double a, double, double) { return -a; }},
      {either, "||", 1, [](double a, double b, double) { return a != 0 || b != 0 ? 1.0 : 0.0; }},
      {both, "&&", 2, [](double a, double b, double) { return a != 0 && b != 0 ? 1.0 : 0.0; }},
      {at_most, "<=", 3, compared<std::less_equal<>>},
      {at_least, ">=", 3, compared<std::greater_equal<>>},
      {equal, "==", 3, compared<std::equal_to<>>},
      {unequal, "!=", 3, compared<std::not_equal_to<>>},
      {less, "<", 3, compared<std::less<>>},
      {greater, ">", 3, compared<std::greater<>>},
      {add, "+", 4, [](double a, double b, double) { return a + b; }},
      {subtract, "-", 4, [](double a, double b, double) { return a - b; }},
      {multiply, "*", 5, [](double a, double b, double) { return a * b; }},
      {divide, "/", 5, [](double a, double b, double) { return a / b; }},
      {power, "^", 6, raised},
      {abs, "abs", 1, [](double a, double, double) { return std::abs(a); }},
      {sqrt, "sqrt", 1, [](double a, double, double) { return std::sqrt(a); }},
      {exp, "exp", 1, [](double a, double, double) { return std::exp(a); }},
      {log, "log", 1, [](double a, double, double) { return std::log(a); }},
      {ln, "ln", 1, [](double a, double, double) { return std::log(a); }},
      {log2, "log2", 1, [](double a, double, double) { return std::log(a) / std::numbers::ln2; }},
      {log10, "log10", 1, [](double a, double, double) { return std::log10(a); }},
      {sin, "sin", 1, [](double a, double, double) { return std::sin(a); }},
      {cos, "cos", 1, [](double a, double, double) { return std::cos(a); }},
      {tan, "tan", 1, [](double a, double, double) { return std::tan(a); }},
      {asin, "asin", 1, [](double a, double, double) { return std::asin(a); }},
      {acos, "acos", 1, [](double a, double, double) { return std::acos(a); }},
      {atan, "atan", 1, [](double a, double, double) { return std::atan(a); }},
      {sinh, "sinh", 1, [](double a, double, double) { return std::sinh(a); }},
      {cosh, "cosh", 1, [](double a, double, double) { return std::cosh(a); }},
      {tanh, "tanh", 1, [](double a, double, double) { return std::tanh(a); }},
      {asinh, "asinh", 1, [](double a, double, double) { return std::asinh(a); }},
      {acosh, "acosh", 1, [](double a, double, double) { return std::acosh(a); }},
      {atanh, "atanh", 1, [](double a, double, double) { return std::atanh(a); }},
      {sign, "sign", 1,
       [](double a, double, double) { return a < 0 ? -1.0 : static_cast<double>(a > 0); }},
      {rint, "rint", 1,
       [](double a, double, double share) { return rounded_down(a + 0.5, share); }},
      {floor, "floor", 1, [](double a, double, double share) { return rounded_down(a, share); }},
      {ceil, "ceil", 1, [](double a, double, double share) { return -rounded_down(-a, share); }},
      {atan2, "atan2", 2, [](double a, double b, double) { return std::atan2(a, b); }},
      {mod, "mod", 2, remainder_of},
      {min, "min", 0, [](double a, double b, double) { return std::min(a, b); }},
      {max, "max", 0, [](double a, double b, double) { return std::max(a, b); }},
      {sum, "sum"},
      {avg, "avg"},
      {interp, "interp"},
  });
}();
static_assert(std::ranges::is_sorted(operation_rules, {}, &OperationRule::operation) &&
              operation_rules.size() == static_cast<std::size_t>(FormulaOperation::interp) + 1);

}  // namespace

const OperationRule& rule_of(FormulaOperation operation) {
  return operation_rules[static_cast<std::size_t>(operation)];
}

std::span<const OperationRule> operator_rules() {
  return {&rule_of(FormulaOperation::either), &rule_of(FormulaOperation::power) + 1};
}

std::span<const OperationRule> function_rules() {
  return {&rule_of(FormulaOperation::abs), &rule_of(FormulaOperation::interp) + 1};
}

double along_curve(double x, std::span<const double> points) {
  std::size_t passed = 0;
  for (std::size_t beyond = points.size() / 2; passed < beyond;) {
    const auto middle = (passed + beyond) / 2;
    if (x >= points[2 * middle])
      passed = middle + 1;
    else
      beyond = middle;
  }
  if (passed == 0) return points[1];
  if (2 * passed == points.size()) return points.back();
  const auto ends = points.subspan(2 * passed - 2);
  return std::lerp(ends[1], ends[3], (x - ends[0]) / (ends[2] - ends[0]));
}

bool is_in_order(std::span<const double> points) {
  for (std::size_t i = 2; i < points.size(); i += 2)
    if (points[i] < points[i - 2]) return false;
  return true;
}

}  // namespace fieldcast
