#include "twin/equations/transition.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/settings.hpp"

namespace fieldcast::twin {
namespace {

/// "a > b && c < d" becomes "min((a) - (b), (d) - (c))".
std::string margin_of(const FormulaTree& tree, const FormulaTree::Node& node) {
  using enum FormulaOperation;
  const auto operation = node.operation;
  if (operation == either || operation == both)
    return fmt::format("{}({}, {})", operation == both ? "min" : "max",
                       margin_of(tree, tree.argument(node, 0)),
                       margin_of(tree, tree.argument(node, 1)));
  if (!is_comparison(operation) || operation == equal || operation == unequal)
    return fmt::format("({}) ? 1e100 : -1e100", tree.text(node));
  const std::size_t larger = operation == greater || operation == at_least ? 0 : 1;
  return fmt::format("({}) - ({})", tree.text(tree.argument(node, larger)),
                     tree.text(tree.argument(node, 1 - larger)));
}

}  // namespace

Transition::Transition(const Section& section, std::size_t index, Equations& equations,
                       Scope& scope) {
  const auto& modes = equations.modes;
  const auto mode_of = [&](const Setting& setting) -> std::size_t {
    return std::ranges::find(modes, setting.choice(modes)) - modes.begin();
  };
  const auto given_name = section.find("name");
  name = given_name ? given_name->text() : fmt::format("transitions[{}]", index + 1);
  if (const auto target = section.find("to")) to = mode_of(*target);
  const auto from = section.find("from");
  applies.assign(std::max<std::size_t>(modes.size(), 1), !from);
  if (from)
    for (const auto& mode : one_or_more(*from)) applies[mode_of(mode)] = true;
  else if (to)
    applies[*to] = false;

  if (const auto condition = section.find("when")) {
    when = Formula(condition->text(), condition->place(), scope);
    equations.note_times(*when);
    if (std::ranges::any_of(equations.states, &Equations::StateVariable::noise_stream))
      margin = Formula(margin_of(*when->tree(), when->tree()->root()), condition->place(), scope);
  }
  if (const auto times = section.find("at"))
    for (const auto& time : one_or_more(*times))
      if (!at.emplace_back(time, scope).is_fixed())
        throw InputError(time.place(), "must be a formula of parameters alone. Or use 'after'.");
  if (const auto delay = section.find("after")) {
    if (!at.empty()) throw InputError(delay->place(), "contradicts 'at'. Keep one of them.");
    after = Formula(*delay, scope, {"", name + ".after"});
  }
  if (!is_timed()) {
    if (!when) throw InputError(section.place(), "never happens. Give it 'when', 'at' or 'after'.");
    equations.watch(*when, applies);
    if (const auto least = to ? section.find("dwell") : std::nullopt)
      dwell = Formula(*least, scope);
  }
  for (const auto& [state, value] : entries_under(section, "reset"))
    resets.emplace_back(index_named(equations.states, state, value.place()),
                        Formula(value, scope, {"", fmt::format("{}.{}", name, state)}));
  if (const auto stop = section.find("stop")) stops = stop->flag();
  if (!to && resets.empty() && !stops)
    throw InputError(section.place(), "does nothing. Give it 'to', 'reset' or 'stop'.");
}

double Transition::next_listed(double time, bool inclusive) const {
  double next = INFINITY;
  for (const auto& listed : at)
    if (const double value = listed.within({});
        inclusive ? !is_before(value, time) : is_before(time, value))
      next = std::min(next, value);
  return next;
}

}  // namespace fieldcast::twin
