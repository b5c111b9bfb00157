#include "core/formula_parser.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace fieldcast {
namespace {

/// The parser would take a lone '=' as an assignment, which is never what a study means.
bool has_assignment(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '=' && text[i] != '<' && text[i] != '>' && text[i] != '!') continue;
    if (text.substr(i + 1, 1) == "=")
      ++i;
    else if (text[i] == '=')
      return true;
  }
  return false;
}

/// interp(x, x1, y1, x2, y2, ...): linear between the points, and constant beyond them.
double interpolate_points(const double* arguments, int count) {
  if (count < 3 || count % 2 == 0) return std::numeric_limits<double>::quiet_NaN();
  const double x = arguments[0];
  double y = arguments[2];
  for (const double* from = arguments + 1; from + 2 < arguments + count; from += 2) {
    if (from[2] < from[0]) return std::numeric_limits<double>::quiet_NaN();
    if (x >= from[2])
      y = from[3];
    else if (x > from[0])
      y = std::lerp(from[1], from[3], (x - from[0]) / (from[2] - from[0]));
  }
  return y;
}

double round_down(double value) { return std::floor(value); }
double round_up(double value) { return std::ceil(value); }
double modulo(double value, double period) { return value - period * std::floor(value / period); }

}  // namespace

void compile_formula(mu::Parser& parser, const std::string& text, const std::string& written,
                     const Place& place, const std::function<double*(const std::string&)>& bind) {
  if (text.size() >= mu::MaxLenExpression)
    throw InputError(place, "has {} characters, and a formula may have {}. Shorten it.",
                     text.size(), mu::MaxLenExpression - 1);
  const auto odd = std::ranges::find_if(written, [](unsigned char byte) { return byte > 127; });
  if (odd != written.end())
    throw InputError(place,
                     "character {} of \"{}\" is not ASCII, though it may look like a space or a "
                     "minus sign. Type it again.",
                     odd - written.begin() + 1, written);
  if (has_assignment(text))
    throw InputError(place, "\"{}\" has a lone '='. Compare with a margin, as in abs(z) < 1e-6.",
                     written);
  try {
    parser.DefineConst("pi", std::numbers::pi);
    parser.DefineFun("interp", interpolate_points);
    parser.DefineFun("floor", round_down);
    parser.DefineFun("ceil", round_up);
    parser.DefineFun("mod", modulo);
    parser.SetExpr(text);
    const auto used = parser.GetUsedVar();
    for (const auto& variable : used) parser.DefineVar(variable.first, bind(variable.first));
    parser.Eval();
  } catch (const mu::ParserError& error) {
    throw InputError(place,
                     "cannot read \"{}\": {} Write a number in SI without its unit, or a formula "
                     "such as \"2 * a^2\".",
                     written, error.GetMsg());
  }
  if (parser.GetNumResults() != 1)
    throw InputError(place, "\"{}\" has a stray comma. Write decimals with a point.", written);
}

bool is_within(double value, const Bounds& bounds) {
  const bool on_bound = std::isfinite(value) && (value == bounds.low || value == bounds.high);
  return (value > bounds.low && value < bounds.high) || (bounds.inclusive && on_bound);
}

std::string describe(const Bounds& bounds) {
  std::vector<std::string> parts;
  if (std::isfinite(bounds.low))
    parts.push_back(fmt::format("{} {:g}", bounds.inclusive ? "at least" : "above", bounds.low));
  if (std::isfinite(bounds.high))
    parts.push_back(fmt::format("{} {:g}", bounds.inclusive ? "at most" : "below", bounds.high));
  return parts.empty() ? "a finite number" : fmt::format("{}", fmt::join(parts, " and "));
}

}  // namespace fieldcast
