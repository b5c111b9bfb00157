#include "twin/equations/transition.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/settings.hpp"

namespace fieldcast::twin {
namespace {

/// "a > b && c < d" becomes "min((a) - (b), (d) - (c))".
std::string margin_of(const std::string& condition) {
  auto flag = "(" + condition + ") ? 1e100 : -1e100";
  if (split_outside_brackets(condition, "?").size() > 1) return flag;
  for (const auto& [word, function] : {std::pair("||", "max"), std::pair("&&", "min")})
    if (auto pieces = split_outside_brackets(condition, word); pieces.size() > 1) {
      std::ranges::transform(pieces, pieces.begin(), margin_of);
      return fmt::format("{}({})", function, fmt::join(pieces, ", "));
    }
  for (const std::string_view sign : {">=", "<=", ">", "<"})
    if (const auto sides = split_outside_brackets(condition, sign); sides.size() == 2)
      return fmt::format("({}) - ({})", sides[sign[0] == '>' ? 0 : 1],
                         sides[sign[0] == '>' ? 1 : 0]);
  const auto text = split_outside_brackets(condition, "?")[0];
  if (text.starts_with('(') && closing_bracket(text, 0) == text.size() - 1)
    return margin_of(text.substr(1, text.size() - 2));
  return flag;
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
      margin = Formula(margin_of(condition->text()), condition->place(), scope);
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
    if (const double value = listed.within({}); value > time || (inclusive && value == time))
      next = std::min(next, value);
  return next;
}

}  // namespace fieldcast::twin
