#include "core/expression.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/formula_program.hpp"
#include "core/formula_switches.hpp"
#include "core/section.hpp"

namespace fieldcast {

struct Expression::Formula {
  using Kind = FormulaOperand::Kind;

  Formula(std::string text, std::span<const Input> inputs, std::string_view allowed,
          const Place& place)
      : tree(std::move(text), place),
        program(
            tree, tree.root(),
            [&](const FormulaTree::Node& node) { return bind(node, inputs, allowed, place); },
            place),
        held_inputs(inputs.size()) {
    if (used_locals.find('t') != std::string::npos) follow('t', in_time);
    if (used_locals.find('T') == std::string::npos) return;
    const auto formula = follow('T', in_temperature);
    may_jump_with_temperature = in_temperature.may_jump(formula);
  }

  std::optional<FormulaOperand> bind(const FormulaTree::Node& node, std::span<const Input> inputs,
                                     std::string_view allowed, const Place& place) {
    if (node.operation != FormulaOperation::name) return {};
    const auto& name = node.name;
    const auto operand = find_operand(tree, name, inputs, allowed, place);
    if (operand.kind == Kind::input && name.size() == 1 && allowed.find(name) != allowed.npos)
      throw InputError(place,
                       "'{0}' is an input, but here it is also a coordinate, the time or the "
                       "temperature. Rename the input '{0}'.",
                       name);
    if (!operands.emplace(name, operand).second) return operand;
    if (operand.kind == Kind::local)
      used_locals += name;
    else
      used_inputs.push_back(operand.index());
    return operand;
  }

  FormulaSwitches::Term follow(char variable, FormulaSwitches& switches) {
    const auto formula = switches.add(tree, [&](const FormulaTree::Node& node, const auto&) {
      const auto operand = operands.at(node.name);
      if (operand.kind == Kind::input) return switches.fixed(&held_inputs[operand.index()]);
      if (node.name[0] == variable) return switches.moving();
      return node.name == "T" ? switches.unknown() : switches.fixed(&held_locals[operand.index()]);
    });
    switches.watch(formula);
    return formula;
  }

  void hold(std::span<const double> inputs, const Locals& locals) {
    for (const auto input : used_inputs) held_inputs[input] = inputs[input];
    held_locals = locals.in_order();
  }

  FormulaTree tree;
  std::map<std::string, FormulaOperand> operands;
  std::string used_locals;
  std::vector<std::size_t> used_inputs;
  FormulaProgram program;

  std::vector<double> held_inputs;  ///< These stay as they are during a search for switches.
  std::array<double, 5> held_locals{};
  FormulaSwitches in_time;
  FormulaSwitches in_temperature;
  bool may_jump_with_temperature = false;
};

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

Expression::Expression(std::string formula, std::span<const Input> inputs, Place place,
                       std::string_view locals)
    : formula_(std::make_shared<Formula>(std::move(formula), inputs, locals, place)),
      place_(std::move(place)) {}

Expression Expression::in(std::shared_ptr<const TemperatureField> field) const {
  Expression copy = *this;
  if (uses_any("T")) copy.field_ = std::move(field);
  return copy;
}

double Expression::operator()(std::span<const double> inputs, const Locals& locals) const {
  auto values = locals.in_order();
  if (field_) values.back() = (*field_)(inputs, locals);
  const double value = formula_ ? formula_->program(inputs.data(), values.data()) : constant_;
  if (is_within(value, bounds_)) return value;
  if (!formula_) throw InputError(place_, "is {:g}. Make it {}.", value, describe(bounds_));
  std::string where;
  for (const char letter : formula_->used_locals)
    where += fmt::format("{} {} = {:g}", where.empty() ? " at" : ",", letter,
                         values[local_letters.find(letter)]);
  throw InputError(place_, "\"{}\" is {:g}{}. Make it {}.", text(), value, where,
                   describe(bounds_));
}

bool Expression::uses_any(std::string_view locals) const {
  if (field_ && locals.find_first_of("xyz") != std::string_view::npos) return true;
  return formula_ && formula_->used_locals.find_first_of(locals) != std::string::npos;
}

bool Expression::uses_inputs() const {
  return field_ || (formula_ && !formula_->used_inputs.empty());
}

bool Expression::uses_input(std::size_t index) const {
  return (field_ && field_->uses_input(index)) ||
         (formula_ && std::ranges::count(formula_->used_inputs, index) > 0);
}

std::string Expression::text() const {
  return formula_ ? formula_->tree.text() : fmt::format("{}", constant_);
}

std::vector<double> Expression::numbers() const {
  return formula_ ? formula_->tree.numbers() : std::vector<double>();
}

std::vector<FormulaSwitch> Expression::switches_in_time(std::span<const double> inputs,
                                                        const Locals& locals,
                                                        double duration) const {
  constexpr std::size_t most = 2'000'000;
  std::vector<FormulaSwitch> all;
  if (!formula_) return all;
  formula_->hold(inputs, locals);
  for (auto found = formula_->in_time.next(0, duration); found.kind != FormulaSwitch::Kind::none;
       found = formula_->in_time.next(found.at, duration)) {
    if (all.size() == most)
      throw InputError(place_,
                       "\"{}\" switches or turns {} times by t = {:g}, which is too often to "
                       "follow. Give its mean over a period, or shorten the duration.",
                       text(), most, found.at);
    all.push_back(found);
  }
  return all;
}

bool Expression::may_jump_with_temperature() const {
  return formula_ && formula_->may_jump_with_temperature;
}

FormulaSwitch Expression::corner_in_temperature(std::span<const double> inputs,
                                                const Locals& locals, double highest) const {
  if (!formula_) return {};
  formula_->hold(inputs, locals);
  return formula_->in_temperature.next(locals.T, highest, FormulaSwitch::Kind::corner);
}

}  // namespace fieldcast
