#include <fmt/format.h>

#include <algorithm>

#include "twin/equations/lumped.hpp"
#include "twin/scenario.hpp"

// What happens to a lumped model at an instant. lumped_steps.cpp takes it from one to the next.
namespace fieldcast::twin {

Quality Lumped::advance(double until, std::span<const double> inputs) {
  if (take_inputs(inputs)) {
    cut_step();
    run_.noted_times = equations_.noted_times();
    for (std::size_t i = 0; i < transitions_.size(); ++i)
      if (auto& due = run_.progress[i].due; !transitions_[i].at.empty() && due > run_.now)
        due = transitions_[i].next_listed(run_.now, false);
  }
  run_.quality = {};
  const auto is_going = [this] {
    return !run_.is_finished && run_.quality.status != Status::refused;
  };
  while (is_going()) {
    if (run_.is_unsettled) settle(until);
    if (!is_going() || !(run_.now < until)) break;
    if (run_.now == run_.reach) take_step(until);
    if (!is_going()) break;
    run_.now = std::min(run_.reach, until);
    solution_at(run_.now, run_.y);
    if (run_.now == run_.reach && (run_.crossing || run_.now == run_.stop)) {
      if (run_.crossing && has_noise_) land_on_crossing();
      const auto crossing = run_.crossing;
      cut_step();
      run_.crossing = crossing;
    }
  }
  return run_.quality;
}

Quality Lumped::read(std::span<const double> inputs, std::span<Estimate> estimates) {
  auto quality = advance(run_.now, inputs);
  if (evaluate_now()) keep_worse(quality, equations_.quality);
  keep_worse(quality, run_.quality);
  if (!averages_.empty() && run_.averaged_from < run_.warm_at)
    keep_worse(quality,
               {Status::uncertain, fmt::format("the warm-up lasts until {:.10g}", run_.warm_at)});
  write_outputs(quality, estimates);
  return quality;
}

void Lumped::cut_step() {
  run_.reach = run_.now;
  run_.crossing.reset();
  run_.is_unsettled = run_.needs_restart = true;
  for (auto& progress : run_.progress)
    if (std::exchange(progress.is_provisional, false) && progress.armed > run_.now)
      progress.armed = INFINITY;
}

bool Lumped::evaluate_now() {
  equations_.quality = {};
  equations_.trouble.clear();
  if (equations_.evaluate(run_.now, run_.y)) return true;
  break_down();
  return false;
}

void Lumped::break_down() {
  cut_step();
  if (equations_.quality.status == Status::refused) {
    run_.quality = {Status::refused,
                    fmt::format("at time {:g}, {}", run_.now, equations_.quality.reason)};
    return;
  }
  auto cause =
      equations_.trouble.empty() ? equations_.culprit(run_.now, run_.y) : equations_.trouble;
  if (cause.empty())
    cause =
        "no step from here succeeds. A state grows without bound, a rate is chattering, or a "
        "formula is about to leave its domain, as sqrt does below zero";
  throw WorkError("'{}' breaks down at time {:g}: {}.", description_.name, run_.now, cause);
}

bool Lumped::is_watching(std::size_t index, double t) const {
  const auto& transition = transitions_[index];
  return !transition.is_timed() && transition.applies[equations_.mode()] &&
         run_.progress[index].armed <= t;
}

void Lumped::enter_mode() {
  for (std::size_t i = 0; i < transitions_.size(); ++i) {
    const auto& transition = transitions_[i];
    const bool applies = transition.applies[equations_.mode()];
    auto& progress = run_.progress[i];
    if (transition.after)
      progress.due = applies ? run_.now + transition.after->within(non_negative) : INFINITY;
    if (progress.armed != INFINITY)
      progress.armed = applies ? run_.now + transition.dwell.within(non_negative) : run_.now;
  }
}

bool Lumped::sample() {
  for (auto& artifact : equations_.artifacts) {
    if (artifact.state.empty()) continue;
    artifact.inputs = artifact.held;
    equations_.quality =
        artifact.step((run_.now - run_.last_sample) * description_.seconds_per_unit);
    if (equations_.quality.status == Status::refused) {
      break_down();
      return false;
    }
    keep_worse(run_.quality, equations_.quality);
  }
  run_.last_sample = run_.now;
  if (!evaluate_now()) return false;
  // The formulas read the scope, which keeps the old values, so all change at once.
  for (std::size_t i = 0; i < run_.y.size(); ++i)
    if (const auto& next = equations_.states[i].next) run_.y[i] = next->within({});
  run_.next_sample = (std::round(run_.now / period_) + 1) * period_;
  return true;
}

void Lumped::settle(double until) {
  if (run_.now >= run_.next_sample && !sample()) return;
  if (run_.averaged_from < run_.warm_at && run_.now >= run_.warm_at) {
    run_.averaged_from = run_.now;
    for (const auto state : averages_) run_.y[state] = 0;
  }
  for (bool has_fired = true; has_fired && !run_.is_finished;) {
    if (!evaluate_now()) return;
    if (std::exchange(run_.is_entering, false)) enter_mode();
    auto next = std::exchange(run_.crossing, std::nullopt);
    for (std::size_t i = 0; i < transitions_.size() && !next; ++i) {
      const auto& transition = transitions_[i];
      auto& progress = run_.progress[i];
      const bool holds = !transition.when || (*transition.when)() != 0;
      if (progress.armed == INFINITY && !holds) progress.armed = run_.now;
      if (is_watching(i, run_.now) && holds) next = i;
      if (progress.due > run_.now) continue;
      const bool applies = transition.applies[equations_.mode()];
      progress.due = transition.after && applies ? run_.now + transition.after->within(non_negative)
                                                 : transition.next_listed(run_.now, false);
      if (applies && holds) next = i;
      if (!next && progress.due == run_.now) progress.due = INFINITY;
    }
    has_fired = next.has_value();
    if (next) fire(*next, until);
  }
  equations_.settle(run_.now, run_.y);
  keep_worse(run_.quality, equations_.quality);
  if (run_.now == run_.last_sample)
    for (auto& artifact : equations_.artifacts) artifact.held = artifact.inputs;
  run_.is_unsettled = false;
}

void Lumped::fire(std::size_t index, double until) {
  const auto& transition = transitions_[index];
  auto& progress = run_.progress[index];
  const double span = (std::isfinite(until) ? until : run_.now) - run_.origin;
  const bool is_rushed = run_.now - progress.fired <= 1e-10 * span + 1e-14 * std::abs(run_.now);
  progress.in_a_rush = is_rushed ? progress.in_a_rush + 1 : 0;
  progress.fired = run_.now;
  if (progress.in_a_rush > 2) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < transitions_.size(); ++i)
      if (run_.progress[i].in_a_rush > 0) names.push_back(transitions_[i].name);
    throw WorkError(
        "chattering at time {:.8g}: '{}' keeps firing with no time between. Move the thresholds "
        "apart, add a 'dwell', or add a mode in which it rests.",
        run_.now, fmt::join(names, "' with '"));
  }

  for (const auto& [state, value] : transition.resets) run_.y[state] = value.within({});
  run_.is_entering = transition.to && *transition.to != equations_.mode();
  if (run_.is_entering)
    equations_.set_mode(*transition.to);
  else if (!transition.is_timed())
    progress.armed = INFINITY;  // Until its condition has ceased to hold.
  run_.is_new_mode = true;
  run_.is_finished = transition.stops;
  ++run_.restarts;
  if (run_.switches.size() < 10'000) run_.switches.push_back({run_.now, index, equations_.mode()});
}

}  // namespace fieldcast::twin
