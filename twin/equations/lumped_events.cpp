#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "twin/equations/lumped.hpp"
#include "twin/modes/scenario.hpp"

// What happens to a lumped model at an instant. lumped_steps.cpp takes it from one to the next.
namespace fieldcast::twin {

Quality Lumped::advance(double until, std::span<const double> inputs) {
  if (take_inputs(inputs)) {
    cut_step();
    for (std::size_t i = 0; i < transitions_.size(); ++i)
      if (auto& due = run_.progress[i].due; !transitions_[i].at.empty() && due > run_.now)
        due = transitions_[i].next_listed(run_.now, false);
  }
  run_.quality = {};
  asked_ = until;
  const auto is_going = [this] {
    return !run_.is_finished && run_.quality.status != Status::refused;
  };
  while (is_going()) {
    if (run_.is_unsettled) settle(until);
    if (!is_going() || !is_before(run_.now, until)) break;
    if (run_.now == run_.reach) take_step(until);
    if (!is_going()) break;
    const bool is_due =
        run_.is_scheduled && run_.reach == run_.stop && !is_before(until, run_.stop);
    run_.now = is_due ? run_.stop : std::min(run_.reach, until);
    run_.residue = 0;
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
  auto quality = advance(instant(), inputs);
  // A condition that has only just come to hold does so by less than rounding.
  bool has_crossed = false;
  for (std::size_t i = 0; i < transitions_.size(); ++i)
    has_crossed =
        has_crossed || (!transitions_[i].is_timed() && run_.progress[i].fired == run_.now);
  if (evaluate_now(has_crossed ? 0 : time_rounding)) keep_worse(quality, equations_.quality);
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
  run_.ahead = {};
  equations_.window = {};
  run_.is_unsettled = run_.needs_restart = true;
  for (auto& progress : run_.progress)
    if (std::exchange(progress.is_provisional, false) && progress.armed > run_.now)
      progress.armed = INFINITY;
}

bool Lumped::evaluate_now(double rounding) {
  equations_.quality = {};
  equations_.trouble.clear();
  if (equations_.evaluate_instant(run_.now, run_.y, rounding)) return true;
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

double Lumped::start_delay(Transition::Progress& progress, const Formula& delay) const {
  const double length = delay.within(non_negative);
  const CompensatedTime now{run_.now, run_.residue};
  const CompensatedTime end = length > 0 ? now.after(length) : now;
  progress.residue = end.residue;
  return std::max(end.time, run_.now);
}

void Lumped::align_times() {
  const auto align = [this](double& time) {
    return is_same_instant(time, run_.now) ? std::exchange(time, run_.now) - run_.now : NAN;
  };
  align(run_.next_sample);
  align(run_.warm_at);
  for (std::size_t i = 0; i < transitions_.size(); ++i) {
    auto& progress = run_.progress[i];
    if (progress.is_provisional) continue;
    const double gap = align(transitions_[i].is_timed() ? progress.due : progress.armed);
    if (!std::isnan(gap)) run_.residue = progress.residue += gap;
  }
}

void Lumped::enter_mode() {
  for (std::size_t i = 0; i < transitions_.size(); ++i) {
    const auto& transition = transitions_[i];
    const bool applies = transition.applies[equations_.mode()];
    auto& progress = run_.progress[i];
    if (transition.after)
      progress.due = applies ? start_delay(progress, *transition.after) : INFINITY;
    if (progress.armed != INFINITY)
      progress.armed =
          applies && !transition.is_timed() ? start_delay(progress, transition.dwell) : run_.now;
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
  if (!evaluate_now(time_rounding)) return false;
  // The formulas read the scope, which keeps the old values, so all change at once.
  for (std::size_t i = 0; i < run_.y.size(); ++i)
    if (const auto& next = equations_.states[i].next) run_.y[i] = next->within({});
  run_.next_sample = (std::round(run_.now / period_) + 1) * period_;
  return true;
}

std::optional<std::size_t> Lumped::next_to_fire() {
  for (std::size_t i = 0; i < transitions_.size(); ++i) {
    const auto& transition = transitions_[i];
    auto& progress = run_.progress[i];
    if (transition.is_timed() && progress.due > run_.now) continue;
    // The clock lands on a threshold only to within rounding, and a search lands just beyond it.
    const double rounding = transition.is_timed() ? time_rounding : 0;
    if (scope_.rounding != rounding) equations_.evaluate_instant(run_.now, run_.y, rounding);
    const bool holds = !transition.when || (*transition.when)() != 0;
    if (!transition.is_timed()) {
      if (progress.armed == INFINITY && !holds) progress.armed = run_.now;
      if (is_watching(i, run_.now) && holds) return i;
      continue;
    }
    const bool applies = transition.applies[equations_.mode()];
    progress.due = transition.after && applies ? start_delay(progress, *transition.after)
                                               : transition.next_listed(run_.now, false);
    if (applies && holds) return i;
    if (progress.due == run_.now) progress.due = INFINITY;
  }
  return std::nullopt;
}

void Lumped::settle(double until) {
  align_times();
  if (run_.now >= run_.next_sample && !sample()) return;
  if (run_.averaged_from < run_.warm_at && run_.now >= run_.warm_at) {
    run_.averaged_from = run_.now;
    for (const auto state : averages_) run_.y[state] = 0;
  }
  for (bool has_fired = true; has_fired && !run_.is_finished;) {
    if (!evaluate_now(0)) return;
    if (std::exchange(run_.is_entering, false)) enter_mode();
    auto next = std::exchange(run_.crossing, std::nullopt);
    if (!next) next = next_to_fire();
    has_fired = next.has_value();
    if (next) fire(*next, until);
  }
  equations_.settle(run_.now, run_.y);
  keep_worse(run_.quality, equations_.quality);
  if (run_.now == run_.last_sample && !equations_.artifacts.empty() && evaluate_now(time_rounding))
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
