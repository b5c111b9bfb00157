#include "twin/modes/scenario.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "twin/instants.hpp"

namespace fieldcast::twin {
namespace {

struct InputChange {
  double instant;
  std::size_t input;
  double value;
  Origin origin;
};

std::size_t input_named(const Description& model, const std::string& name) {
  std::vector<std::string> names;
  for (const auto& input : model.inputs) {
    if (input.name == name) return names.size();
    names.push_back(input.name);
  }
  throw InputError({model.name}, "has no input '{}'. {}", name, suggest(name, names));
}

void check_series(const Series& series) {
  const Place place{.key = series.name};
  const auto& instants = series.instants;
  if (series.values.size() != std::max<std::size_t>(1, instants.size()))
    throw InputError(place, "has {} values at {} instants. Give one value for each.",
                     series.values.size(), instants.size());
  for (const double value : series.values)
    if (!std::isfinite(value)) throw InputError(place, "holds {}. Give finite numbers.", value);
  for (std::size_t i = 0; i < instants.size(); ++i)
    if (!std::isfinite(instants[i]) || (i > 0 && instants[i] < instants[i - 1]))
      throw InputError(place, "the instant {} is out of order. Sort the series by time.",
                       instants[i]);
}

double start_of(const Scenario& scenario) { return scenario.state ? scenario.state->instant : 0; }

}  // namespace

struct Timetable::Plan {
  std::vector<InputChange> changes;
  std::optional<State> state;
  std::uint64_t seed;
  Solver solver;
};

Timetable::Timetable(const Description& model, const Scenario& scenario)
    : values_(nominal_values(model.inputs)), origins_(values_.size(), Origin::assumed) {
  constexpr double always = -std::numeric_limits<double>::infinity();
  std::vector<InputChange> changes;
  for (const auto& series : scenario.inputs) {
    check_series(series);
    const auto input = input_named(model, series.name);
    for (std::size_t i = 0; i < series.values.size(); ++i)
      changes.push_back({series.instants.empty() ? always : series.instants[i], input,
                         series.values[i], series.origin});
  }
  std::stable_sort(changes.begin(), changes.end(),
                   [](const auto& a, const auto& b) { return a.instant < b.instant; });

  std::vector<bool> has_begun(values_.size());
  for (const auto& change : changes) {
    if (!has_begun[change.input] && is_before(start_of(scenario), change.instant))
      throw InputError({.key = model.inputs[change.input].name},
                       "has its first value at {}, but the run starts at {}. Set the value that "
                       "holds until then, or start the run there.",
                       change.instant, start_of(scenario));
    has_begun[change.input] = true;
  }
  plan_ = std::make_shared<Plan>(
      Plan{std::move(changes), scenario.state, scenario.seed, scenario.solver});
  move_to(start_of(scenario));
}

Origin Timetable::weakest_origin() const {
  return origins_.empty() ? Origin::assumed : *std::max_element(origins_.begin(), origins_.end());
}

void Timetable::start(Simulator& simulator, std::uint64_t member, bool antithetic) const {
  simulator.start(values_, {plan_->seed, member, antithetic}, plan_->solver);
  if (!plan_->state) return;
  auto state = *plan_->state;
  if (std::ranges::any_of(state.values, [](double value) { return std::isnan(value); })) {
    const auto own = simulator.state().values;
    for (std::size_t i = 0; i < own.size(); ++i)
      if (std::isnan(state.values.at(i))) state.values[i] = own[i];
  }
  simulator.set_state(state);
}

Quality Timetable::advance(Simulator& simulator, double until) {
  const auto& changes = plan_->changes;
  Quality worst;
  for (double stop = simulator.instant(); stop < until && !simulator.finished();) {
    move_to(stop);
    const bool changes_first = next_ < changes.size() && is_before(changes[next_].instant, until);
    stop = changes_first ? changes[next_].instant : until;
    keep_worse(worst, simulator.advance(stop, values_));
    if (worst.status == Status::refused) return worst;
  }
  move_to(simulator.instant());
  return worst;
}

void Timetable::move_to(double instant) {
  for (const auto& changes = plan_->changes;
       next_ < changes.size() && !is_before(instant, changes[next_].instant); ++next_)
    set(changes[next_].input, changes[next_].value, changes[next_].origin);
}

void Timetable::set(std::size_t input, double value, Origin origin) {
  values_[input] = value;
  origins_[input] = origin;
}

void Timetable::hold(std::span<const double> measured) {
  for (std::size_t i = 0; i < measured.size(); ++i)
    if (!std::isnan(measured[i])) set(i, measured[i], Origin::measured);
}

void Timetable::assume_held() {
  std::replace(origins_.begin(), origins_.end(), Origin::measured, Origin::assumed);
}

double end_of(const Description& model, const Scenario& scenario) {
  auto horizon = scenario.horizon ? scenario.horizon : model.horizon;
  if (!horizon && model.is_steady) horizon = 0;
  if (!horizon) throw InputError({model.name}, "has no horizon of its own. State one.");
  if (!(*horizon >= 0))
    throw InputError({.key = "horizon"}, "is {}. Give a time of zero or more.", *horizon);
  return start_of(scenario) + *horizon;
}

void keep_worse(Quality& quality, Quality other) {
  if (other.status > quality.status) quality = std::move(other);
}

}  // namespace fieldcast::twin
