#include <algorithm>

#include "twin/equations/equations.hpp"

// Where the formulas of a lumped model jump or turn, which no step may pass over.
namespace fieldcast::twin {

void Equations::watch(const Formula& condition, const std::vector<bool>& applies) {
  conditions_.emplace_back(condition, applies);
}

FormulaSwitches Equations::find_switching(bool follows_states) const {
  using Term = FormulaSwitches::Term;
  FormulaSwitches switches;
  if (!follows_states && !depends_on_time_) return switches;
  std::map<const double*, Term> terms;
  terms[&time_] = follows_states ? switches.moving(states.size(), false) : switches.moving();
  for (std::size_t i = 0; i < states.size(); ++i)
    if (!rates_[mode_][i].is_zero() || states[i].noise)
      terms[states[i].value] = follows_states ? switches.moving(i) : switches.unknown();
  for (const Node* node : unknowns_) terms[node->values[0]] = switches.unknown();
  const auto add = [&](const Formula& formula) {
    return formula.add_to(switches, [&](const double* value) {
      const auto known = terms.find(value);
      return known != terms.end() ? known->second : switches.fixed(value);
    });
  };
  for (const Node* node : order_) {
    if (node->artifact == nullptr) {
      terms[node->values[0]] = add(node->formulas[mode_]);
      continue;
    }
    // One with a state holds its inputs between samples.
    std::vector<Term> inputs(node->artifact->state.empty() ? node->artifact->formulas().size() : 0);
    for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = add(node->artifact->formulas()[i]);
    for (const double* value : node->values) terms[value] = switches.unknown(inputs);
  }

  // A state that makes a formula switch just once shows in the step's error, or at its end.
  const auto watch_formula = [&](const Formula& formula) {
    if (const Term term = add(formula); !follows_states || switches.may_pulse(term))
      switches.watch(term);
  };
  for (const auto& rate : rates_[mode_]) watch_formula(rate);
  for (const Node* node : unknowns_) watch_formula(node->formulas[mode_]);
  for (const auto& state : states)
    if (state.noise) watch_formula(*state.noise);
  for (const auto& [condition, applies] : conditions_)
    if (applies[mode_]) watch_formula(condition);
  return switches;
}

Equations::Switching& Equations::switching() {
  if (switching_.empty()) switching_.resize(rates_.size());
  auto& own = switching_[mode_];
  if (!own) own = Switching{find_switching(false), find_switching(true)};
  return *own;
}

}  // namespace fieldcast::twin
