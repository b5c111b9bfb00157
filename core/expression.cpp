#include "core/expression.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "core/section.hpp"

namespace fieldcast {

struct Expression::Formula {
  Formula(std::string formula, std::span<const Input> study_inputs, std::string_view allowed,
          const Place& place);
  void bind(const std::string& name, std::span<const Input> study_inputs, std::string_view allowed,
            const Place& place);

  std::string text;
  mu::Parser parser;
  std::vector<double> inputs;
  Locals locals;
  std::string used_locals;
  std::vector<std::size_t> used_inputs;
};

namespace {

double& local_named(Locals& locals, char letter) {
  const std::array members{&Locals::x, &Locals::y, &Locals::z, &Locals::t, &Locals::T};
  return locals.*members.at(std::string_view("xyztT").find(letter));
}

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

std::string describe(const Bounds& bounds) {
  std::vector<std::string> parts;
  if (std::isfinite(bounds.low))
    parts.push_back(fmt::format("{} {:g}", bounds.inclusive ? "at least" : "above", bounds.low));
  if (std::isfinite(bounds.high))
    parts.push_back(fmt::format("{} {:g}", bounds.inclusive ? "at most" : "below", bounds.high));
  return parts.empty() ? "a finite number" : fmt::format("{}", fmt::join(parts, " and "));
}

}  // namespace

Expression::Formula::Formula(std::string formula, std::span<const Input> study_inputs,
                             std::string_view allowed, const Place& place)
    : text(std::move(formula)), inputs(nominal_values(study_inputs)) {
  if (has_assignment(text))
    throw InputError(place, "\"{}\" has a lone '='. Compare with a margin, as in abs(z) < 1e-6.",
                     text);
  try {
    parser.DefineConst("pi", std::numbers::pi);
    parser.DefineFun("interp", interpolate_points);
    parser.SetExpr(text);
    const auto used = parser.GetUsedVar();
    for (const auto& variable : used) bind(variable.first, study_inputs, allowed, place);
    parser.Eval();
  } catch (const mu::ParserError& error) {
    throw InputError(place,
                     "cannot read \"{}\": {} Write a number in SI without its unit, or a formula "
                     "such as \"2 * a^2\".",
                     text, error.GetMsg());
  }
  if (parser.GetNumResults() != 1)
    throw InputError(place, "\"{}\" has a stray comma. Write decimals with a point.", text);
}

void Expression::Formula::bind(const std::string& name, std::span<const Input> study_inputs,
                               std::string_view allowed, const Place& place) {
  std::vector<std::string> known;
  for (const auto& input : study_inputs) known.push_back(input.name);
  const auto input = static_cast<std::size_t>(std::ranges::find(known, name) - known.begin());
  const bool is_local = name.size() == 1 && allowed.find(name) != std::string_view::npos;
  if (is_local && input < inputs.size())
    throw InputError(place,
                     "'{0}' is an input, but here it is also a coordinate, the time or the "
                     "temperature. Rename the input '{0}'.",
                     name);
  if (is_local) {
    parser.DefineVar(name, &local_named(locals, name[0]));
    used_locals += name;
  } else if (input < inputs.size()) {
    parser.DefineVar(name, &inputs[input]);
    used_inputs.push_back(input);
  } else {
    for (const char letter : allowed) known.emplace_back(1, letter);
    throw InputError(place, "'{}' in \"{}\" is not known here. {}", name, text,
                     known.empty() ? "Declare it under [inputs]." : suggest(name, known));
  }
}

Expression::Expression(double constant) : constant_(constant) {}

Expression::Expression(const Setting& setting, std::span<const Input> inputs,
                       std::string_view locals, Bounds bounds)
    : bounds_(bounds), place_(setting.place()) {
  if (setting.is_text())
    formula_ = std::make_shared<Formula>(setting.text(), inputs, locals, place_);
  else
    constant_ = setting.number();
  if (!uses_any(locals)) (*this)(nominal_values(inputs));
}

Expression::Expression(std::string formula, std::span<const Input> inputs, Place place)
    : formula_(std::make_shared<Formula>(std::move(formula), inputs, "", place)),
      place_(std::move(place)) {}

double Expression::operator()(std::span<const double> inputs, const Locals& locals) const {
  double value = constant_;
  if (formula_) {
    for (const auto input : formula_->used_inputs) formula_->inputs[input] = inputs[input];
    formula_->locals = locals;
    value = formula_->parser.Eval();
  }
  const bool on_bound = std::isfinite(value) && (value == bounds_.low || value == bounds_.high);
  if ((value > bounds_.low && value < bounds_.high) || (bounds_.inclusive && on_bound))
    return value;
  if (!formula_) throw InputError(place_, "is {:g}. Make it {}.", value, describe(bounds_));
  std::string where;
  for (const char letter : formula_->used_locals)
    where += fmt::format("{} {} = {:g}", where.empty() ? " at" : ",", letter,
                         local_named(formula_->locals, letter));
  throw InputError(place_, "\"{}\" is {:g}{}. Make it {}.", formula_->text, value, where,
                   describe(bounds_));
}

bool Expression::uses_any(std::string_view locals) const {
  return formula_ && formula_->used_locals.find_first_of(locals) != std::string::npos;
}

bool Expression::uses_inputs() const { return formula_ && !formula_->used_inputs.empty(); }

bool Expression::uses_input(std::size_t index) const {
  return formula_ && std::ranges::count(formula_->used_inputs, index) > 0;
}

std::string Expression::text() const {
  return formula_ ? formula_->text : fmt::format("{}", constant_);
}

}  // namespace fieldcast
