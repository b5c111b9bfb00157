#include "core/expression.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/formula_parser.hpp"
#include "core/section.hpp"

namespace fieldcast {

struct Expression::Formula {
  Formula(std::string formula, std::span<const Input> study_inputs, std::string_view allowed,
          const Place& place);
  double* bind(const std::string& name, std::span<const Input> study_inputs,
               std::string_view allowed, const Place& place);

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

}  // namespace

Expression::Formula::Formula(std::string formula, std::span<const Input> study_inputs,
                             std::string_view allowed, const Place& place)
    : text(std::move(formula)), inputs(nominal_values(study_inputs)) {
  compile_formula(parser, text, text, place, [&](const std::string& name) {
    return bind(name, study_inputs, allowed, place);
  });
}

double* Expression::Formula::bind(const std::string& name, std::span<const Input> study_inputs,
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
    used_locals += name;
    return &local_named(locals, name[0]);
  }
  if (input < inputs.size()) {
    used_inputs.push_back(input);
    return &inputs[input];
  }
  for (const char letter : allowed) known.emplace_back(1, letter);
  throw InputError(place, "'{}' in \"{}\" is not known here. {}", name, text,
                   known.empty() ? "Declare it under [inputs]." : suggest(name, known));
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
  if (is_within(value, bounds_)) return value;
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
