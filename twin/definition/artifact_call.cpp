#include "twin/definition/artifact_call.hpp"

#include <algorithm>

namespace fieldcast::twin {

ArtifactCall::ArtifactCall(const Section& section, Sources& sources, Scope& scope, const Site& site)
    : name_(section.at("use").text()),
      stepper_(sources.artifact(section.at("use")).copy()),
      estimates_(stepper_->outputs().size()) {
  inputs = nominal_values(stepper_->inputs());
  const auto given = section.at("inputs").section();
  for (const auto& input : stepper_->inputs())
    formulas_.emplace_back(given.at(input.name), scope, site);
  restart();
}

void ArtifactCall::restart() {
  state.assign(stepper_->initial_state().begin(), stepper_->initial_state().end());
  held = inputs;
}

void ArtifactCall::sample() {
  std::ranges::transform(formulas_, inputs.begin(), [](const auto& formula) { return formula(); });
}

Quality ArtifactCall::step(double seconds) {
  return state.empty() ? Quality() : quality_of(stepper_->step(state, inputs, seconds));
}

Quality ArtifactCall::read() { return quality_of(stepper_->read(state, inputs, estimates_)); }

Quality ArtifactCall::quality_of(const Verdict& verdict) const {
  if (verdict.status == Status::ok) return {};
  return {verdict.status, fmt::format("'{}': {}", name_, stepper_->reason(verdict))};
}

}  // namespace fieldcast::twin
