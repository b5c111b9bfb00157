#include "runtime/validity/design_domain.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast {

DesignDomain::DesignDomain(const Artifact& artifact) {
  const auto& domain = artifact.manifest.domain;
  // A surrogate checks its own constraints.
  rules_out_points_ = artifact.manifest.kind != "surrogate" &&
                      !(domain.constraints.empty() && domain.whole_inputs.empty());
  if (!rules_out_points_) return;
  auto inputs = artifact.manifest.inputs;
  for (auto& input : inputs)
    input.integer = std::ranges::count(domain.whole_inputs, input.name) > 0;
  box_ = Box(inputs);
  for (const auto& [name, value] : domain.fixed_inputs)
    inputs.push_back({.name = name, .nominal = value});
  for (const auto& input : inputs) values_.push_back(input.nominal);
  for (const auto& text : domain.constraints)
    constraints_.emplace_back(text, inputs, Place{artifact.file});
}

Verdict DesignDomain::check(std::span<const double> point) {
  const auto count = box_.inputs().size();
  if (!rules_out_points_ || point.size() != count || box_.check(point.data()).status != Status::ok)
    return {};
  for (std::size_t i = 0; i < count; ++i)
    if (box_.inputs()[i].integer && std::abs(point[i] - std::round(point[i])) > 1e-9)
      return {Status::refused, Cause::outside_range, count + i, point[i]};
  std::ranges::copy(point, values_.begin());
  for (std::size_t i = 0; i < constraints_.size(); ++i)
    if (!constraints_[i].holds(values_.data()))
      return {Status::refused, Cause::outside_range, 2 * count + i};
  return {};
}

std::string DesignDomain::reason(const Verdict& verdict) const {
  const auto count = box_.inputs().size();
  if (!rules_out_points_ || verdict.cause != Cause::outside_range || verdict.index < count)
    return "";
  if (verdict.index < 2 * count)
    return fmt::format("input {} is {:.12g}, not a whole number",
                       box_.inputs()[verdict.index - count].name, verdict.value);
  return "the inputs break the constraint " + constraints_.at(verdict.index - 2 * count).text();
}

void record_design_domain(Artifact& artifact, std::span<const Input> study_inputs,
                          std::span<const Constraint> constraints) {
  auto& domain = artifact.manifest.domain;
  for (const auto& input : study_inputs) {
    if (std::ranges::count(artifact.manifest.inputs, input.name, &Input::name) == 0)
      domain.fixed_inputs[input.name] = input.nominal;
    else if (input.integer)
      domain.whole_inputs.push_back(input.name);
  }
  for (const auto& constraint : constraints) domain.constraints.push_back(constraint.text());
}

}  // namespace fieldcast
