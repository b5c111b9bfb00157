#include <algorithm>
#include <utility>

#include "twin/equations/lumped.hpp"
#include "twin/modes/scenario.hpp"

namespace fieldcast::twin {
namespace {

/// When Brownian motion first meets a level, as a share of a step, given that it does. `before` and
/// `after` are its distances from the level at the step's ends, and `variance` is the step's. The
/// odds of that share are inverse Gaussian, drawn here as Michael, Schucany and Haas do.
double meeting_share(double before, double after, double variance, Stream& stream) {
  const double mean = before / std::max(after, 1e-12 * before);
  const double spread = mean * std::pow(stream.normal(), 2) * variance / (2 * before * before);
  const double root = mean / (1 + spread + std::sqrt(spread * (spread + 2)));
  const double odds = stream.uniform() * (mean + root) <= mean ? root : mean * mean / root;
  return odds / (1 + odds);
}

}  // namespace

double Lumped::next_stop() const {
  double stop = run_.next_sample;
  const auto consider = [&](double time) { stop = time > run_.now ? std::min(stop, time) : stop; };
  if (!averages_.empty()) consider(run_.warm_at);
  for (const auto& progress : run_.progress) {
    consider(progress.due);
    if (!progress.is_provisional) consider(progress.armed);
  }
  return stop;
}

void Lumped::foresee(double reach) {
  using Kind = FormulaSwitch::Kind;
  auto& switches = equations_.switching().in_time;
  auto& ahead = run_.ahead;
  const double soon = std::max(end_of_instant(run_.now), run_.now + 1e-100);
  if (switches.is_empty() || ahead.at > (ahead.kind == Kind::none ? end_of_instant(reach) : soon))
    return;
  // A fixed step could do nothing about a smooth turn.
  const Kind least = solver_.step > 0 ? Kind::corner : Kind::turn;
  const double to = end_of_instant(std::clamp(run_.now + 64 * (reach - run_.now), soon, 1e30));
  auto& window = equations_.window;
  equations_.place_states(run_.y);
  ahead = switches.next(std::max(run_.now, window.earliest), to, least);
  for (; ahead.kind != Kind::none && ahead.at <= soon; ahead = switches.next(ahead.at, to, least))
    if (ahead.kind == Kind::corner) {
      window.earliest = ahead.at;
      run_.needs_restart = true;
    }
  window.latest = ahead.kind == Kind::corner ? ahead.before : HUGE_VAL;
}

double Lumped::plan_step(double until) {
  const double scheduled = next_stop();
  double limit = scheduled;
  // Noise cannot be interpolated, and a model that stands still has no step of its own.
  if (has_noise_ || !has_rates_) limit = std::min(limit, until);
  if (solver_.step == 0 && (equations_.depends_on_time() || has_conditions_))
    if (const double span =
            std::max(description_.horizon.value_or(until - run_.origin), run_.now - run_.origin);
        span > 0)
      limit = std::min(limit, run_.now + span / 50);

  foresee(solver_.step > 0 && has_rates_ ? std::min(limit, run_.now + 2 * solver_.step) : limit);
  const auto& ahead = run_.ahead;
  if (ahead.kind == FormulaSwitch::Kind::turn) limit = std::min(limit, ahead.at);
  run_.stop = ahead.kind == FormulaSwitch::Kind::corner ? std::min(scheduled, ahead.at) : scheduled;
  run_.is_scheduled = !is_before(run_.stop, scheduled);
  return is_before(limit, run_.stop) ? limit : run_.stop;
}

void Lumped::take_step(double until) {
  if (solver_.step > 0 && until - run_.now > 1e10 * solver_.step && std::isfinite(until))
    throw InputError({description_.name, 0, "step"},
                     "is {:g}, which takes over ten billion steps to reach time {:g}. Lengthen it.",
                     solver_.step, until);
  const double limit = plan_step(until);
  const bool is_first = std::exchange(run_.needs_restart, false);

  equations_.quality = {};
  equations_.trouble.clear();
  run_.from = run_.now;
  run_.to = limit;
  if (has_rates_) {
    if (is_first || has_noise_)
      integrator_->restart(run_.now, run_.y, std::exchange(run_.is_new_mode, false));
    if (!integrator_->step(limit)) return break_down();
    run_.to = integrator_->to;
  }
  // A trial point that was refused only shortens the step, until that has closed in on the edge.
  if (equations_.quality.status == Status::refused &&
      run_.to - run_.from < 1e-9 * (run_.now - run_.origin))
    return break_down();
  if (equations_.quality.status == Status::uncertain) keep_worse(run_.quality, equations_.quality);
  if (++run_.steps % 100'000 == 0 &&
      run_.now - std::exchange(run_.marked_time, run_.now) <
          std::min(5e-4 * (until - run_.now), solver_.step > 0 ? 1e3 * solver_.step : HUGE_VAL))
    throw WorkError(
        "'{}' has all but stopped at time {:g}: with steps of {:.2g}, it would need over 200 "
        "million. If a rate flips to and fro there, that is chattering: make it a transition with "
        "hysteresis. Otherwise loosen the tolerance or shorten the horizon.",
        description_.name, run_.now, run_.to - run_.from);

  run_.reach = run_.to;
  if (has_noise_)
    draw_noise();
  else if (has_rates_)
    search_pulses();
  if (!has_conditions_) return;
  if (has_noise_) search_noise();
  search_step(is_first);
  if (run_.crossing) ++run_.searches;
}

void Lumped::search_pulses() {
  auto& switches = equations_.switching().by_states;
  if (switches.is_empty() || (solver_.step > 0 && !has_conditions_)) return;
  const FormulaSwitches::Move move = [this](double t, std::span<double> values) {
    solution_at(t, values.first(run_.y.size()));
    values.back() = equations_.window.clamp(t);
  };
  equations_.place_states(run_.y);
  const auto corner_after = [&](double t) {
    const double from = t > run_.from ? end_of_instant(t + 1e-9 * (run_.to - run_.from)) : t;
    const auto found =
        switches.next(std::min(from, run_.to), run_.to, FormulaSwitch::Kind::corner, move);
    return found.kind == FormulaSwitch::Kind::none ? INFINITY : found.at;
  };
  double first = corner_after(run_.from);
  if (solver_.step > 0) {
    // A fixed step that began each pulse would overrate them all, so it only heeds transitions.
    while (first < run_.to && !holding_at(first, false)) first = corner_after(first);
    if (first >= run_.to) return;
  } else if (first >= run_.to || corner_after(first) > run_.to) {
    return;
  }
  run_.reach = run_.stop = first;
  run_.is_scheduled = false;
}

void Lumped::solution_at(double t, std::span<double> y) const {
  if (has_rates_)
    integrator_->interpolate(t, y);
  else if (y.data() != run_.y.data())
    std::ranges::copy(run_.y, y.begin());
  if (!has_noise_) return;
  for (std::size_t i = 0; i < y.size(); ++i)
    y[i] += run_.kicks[i] * (t - run_.from) / (run_.to - run_.from);
}

std::optional<std::size_t> Lumped::holding_at(double t, bool may_arm) {
  solution_at(t, probe_);
  if (!equations_.evaluate(t, probe_)) return std::nullopt;
  for (std::size_t i = 0; i < transitions_.size(); ++i) {
    auto& progress = run_.progress[i];
    if (progress.is_noisy) continue;
    if (is_watching(i, t) && (*transitions_[i].when)() != 0) return i;
    if (may_arm && progress.armed == INFINITY && (*transitions_[i].when)() == 0) {
      progress.armed = t;
      progress.is_provisional = true;
    }
  }
  return std::nullopt;
}

void Lumped::search_step(bool is_first) {
  // A long step could hide a crossing there and back. The look just after a restart sees a
  // condition that has only just been undone, as by a bounce.
  const int looks = solver_.step == 0 ? 6 : 1;
  const double end = run_.reach;
  double clear = run_.from;
  for (int look = is_first ? 0 : 1; look <= looks; ++look) {
    double t =
        look == 0
            ? std::min(end, run_.from + 1e-14 * std::max(std::abs(run_.from), end - run_.from))
            : std::lerp(run_.from, end, static_cast<double>(look) / looks);
    auto found = holding_at(t, true);
    for (int halving = 0; found && halving < 100; ++halving) {
      const double middle = clear + (t - clear) / 2;
      if (middle <= clear || middle >= t) break;
      const auto there = holding_at(middle, false);
      (there ? t : clear) = middle;
      if (there) found = there;
    }
    if (found) {
      run_.reach = t;
      run_.crossing = found;
      return;
    }
    clear = t;
  }
}

void Lumped::draw_noise() {
  equations_.evaluate(run_.from, run_.y);
  run_.kicks.assign(run_.y.size(), 0);
  run_.spreads.assign(run_.y.size(), 0);
  for (std::size_t i = 0; i < run_.y.size(); ++i)
    if (const auto& state = equations_.states[i]; state.noise) {
      run_.spreads[i] = state.noise->within({}) * std::sqrt(run_.to - run_.from);
      run_.kicks[i] = run_.spreads[i] * state.noise_stream->normal();
    }
}

Lumped::Margin Lumped::margin_at(const Formula& margin, double t, std::span<double> y) {
  const auto value = [&] { return equations_.evaluate(t, y) ? margin() : NAN; };
  Margin result{value()};
  slopes_.assign(y.size(), 0);
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (run_.spreads[i] == 0) continue;
    const double kept = std::exchange(y[i], y[i] + 1e-4 * run_.spreads[i]);
    slopes_[i] = (value() - result.value) / 1e-4;
    result.variance += slopes_[i] * slopes_[i];
    y[i] = kept;
  }
  return result;
}

void Lumped::search_noise() {
  // Between its ends, a step's path is a Brownian bridge, which may cross a level and come back.
  for (std::size_t i = 0; i < transitions_.size(); ++i) {
    run_.progress[i].is_noisy = false;
    if (!is_watching(i, run_.from)) continue;
    const auto& margin = *transitions_[i].margin;
    const auto [before, variance] = margin_at(margin, run_.from, run_.y);
    if (!(variance > 0 && before < 0)) continue;
    run_.progress[i].is_noisy = true;
    solution_at(run_.to, probe_);
    if (!equations_.evaluate(run_.to, probe_)) continue;
    const double after = margin();
    const double exponent = 2 * before * after / variance;
    if (after < 0 && (exponent > 40 || bridge_->uniform() > std::exp(-exponent))) continue;
    const double share = meeting_share(-before, std::abs(after), variance, *bridge_);
    const double t =
        std::max(std::lerp(run_.from, run_.to, share), std::nextafter(run_.from, INFINITY));
    if (t <= run_.reach) {
      run_.reach = t;
      run_.crossing = i;
    }
  }
}

void Lumped::land_on_crossing() {
  // The bridge's own scatter there, but for the part that keeps it on the level.
  const double share = (run_.now - run_.from) / (run_.to - run_.from);
  for (std::size_t i = 0; i < run_.y.size(); ++i)
    if (run_.spreads[i] != 0)
      run_.y[i] += run_.spreads[i] * std::sqrt(share * (1 - share)) * bridge_->normal();
  if (!run_.progress[*run_.crossing].is_noisy) return;
  for (int pass = 0; pass < 10; ++pass) {
    const auto [value, variance] =
        margin_at(*transitions_[*run_.crossing].margin, run_.now, run_.y);
    if (!(variance > 0)) break;
    for (std::size_t i = 0; i < run_.y.size(); ++i)
      run_.y[i] -= run_.spreads[i] * slopes_[i] * value / variance;
    if (value * value < 1e-12 * variance) return;
  }
  run_.crossing.reset();  // Another part of the condition does not hold.
}

}  // namespace fieldcast::twin
