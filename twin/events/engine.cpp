#include "twin/events/engine.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/error.hpp"

namespace fieldcast::twin {

void Engine::rename(const Timer& timer, std::string object) {
  auto& label = labels_[timer.index_];
  label.object = std::move(object);
  label.track = nullptr;
  if (script_.tracks.empty()) return;
  const auto found = script_.tracks.find({label.object, label.event});
  if (found == script_.tracks.end()) return;
  label.track = &found->second;
  label.track->matched = true;
}

void Engine::withdraw(Timer& timer) {
  timer.order_ = 0;
  if (++stale_ < 16 + calendar_.size() / 2) return;
  calendar_.remove_if([](const auto& entry) { return entry.timer->order_ != entry.order; });
  stale_ = 0;
}

bool Engine::gather_instant(Timer& first) {
  if (!calendar_.may_hold_between(now(), instant_end_)) return false;
  std::vector<Timer*> due{&first};
  for (; !calendar_.empty() && calendar_.first().time() <= instant_end_; calendar_.pop()) {
    if (const auto& entry = calendar_.first(); entry.timer->order_ == entry.order)
      due.push_back(entry.timer);
    else
      --stale_;
  }
  for (Timer* timer : due) {
    timer->due_ = timer->due_.moved_to(now());
    enter(*timer, timer->sequence());
  }
  return true;
}

CompensatedTime Engine::adjusted(const Timer& timer, CompensatedTime when) const {
  const auto& label = labels_[timer.index_];
  if (const auto* track = label.track)
    when = {track->next < track->times.size() ? std::max(now(), track->times[track->next]) : never};
  if (!(when.time >= now() * (1 - 2 * time_rounding)))
    throw WorkError("at time {:g}, '{}' asked for '{}' after {:g}. A delay must be zero or more.",
                    now(), label.object, label.event, when.time - now());
  if (tick_ > 0) when = {tick_ * std::ceil(when.time / tick_ * (1 - time_rounding))};
  return when.time > instant_end_ ? when : when.moved_to(now());
}

void Engine::look_at(const Timer& timer, double until) {
  const auto& label = labels_[timer.index_];
  if (log_ != nullptr) log_->push_back({now(), label.object, label.event});
  if (label.track != nullptr) ++label.track->next;

  const std::uint64_t patience = 1'000'000 + 10 * timers_.size();
  if (events_ >= marked_events_ + patience) {
    if (now() - marked_time_ <= (until == never ? 0 : 1e-12 * (until - now())))
      throw WorkError(
          "the clock has stopped at time {:g}: {} events went by without it advancing, the last "
          "being '{}' of '{}'. Give that loop a delay above zero.",
          now(), patience, label.event, label.object);
    marked_time_ = now();
    marked_events_ = events_;
  }
  next_look_ = log_ != nullptr || !script_.tracks.empty() ? 0 : marked_events_ + patience;
}

void Engine::run(double until) {
  while (step(until)) {
  }
  if (until != never) set_clock({is_before(now(), until) ? until : now()});
}

void Engine::catch_up(const Engine& original) {
  while (events_ < original.events_ && step(original.now())) {
  }
  const auto course = [](const Engine& engine) {
    const auto& calendar = engine.calendar_;
    return std::tuple(engine.events_, engine.sequence_,
                      calendar.size() > 0 ? calendar.first().time() : 0);
  };
  if (course(*this) != course(original))
    throw WorkError("the copy took another course. Build it from the same model and seeds.");
  set_clock(original.now_);
}

void Engine::reset(double time) {
  if (!(time >= 0 && time < never))
    throw InputError({}, "the clock cannot start at {:g}. Use an instant of zero or more.", time);
  calendar_.remove_if([](const auto& entry) {
    entry.timer->order_ = 0;
    return true;
  });
  set_clock({time});
  marked_time_ = time;
  sequence_ = events_ = next_look_ = marked_events_ = stale_ = 0;
  for (auto& [name, track] : script_.tracks)
    track.next = time == 0 ? 0 : std::ranges::upper_bound(track.times, time) - track.times.begin();
}

void Engine::restore(Timer& timer, CompensatedTime due, std::uint64_t sequence) {
  cancel(timer);
  timer.due_ = due;
  sequence_ = std::max(sequence_, sequence);
  enter(timer, sequence);
  if (auto* track = labels_[timer.index_].track)
    track->next = std::ranges::lower_bound(track->times, due.time) - track->times.begin();
}

void Engine::set_increment(double tick) {
  tick_ = tick;
  adjusts_ = tick_ > 0 || !script_.tracks.empty();
}

void Engine::record(EventLog* log) {
  log_ = log;
  next_look_ = 0;
}

void Engine::replay(const EventLog& log) {
  script_ = {};
  for (const auto& entry : log)
    script_.tracks[{entry.object, entry.event}].times.push_back(entry.time);
  for (auto& [name, track] : script_.tracks) std::ranges::sort(track.times);
  for (const auto& timer : timers_) rename(timer, labels_[timer.index_].object);
  set_increment(tick_);
  next_look_ = 0;
}

std::string Engine::unmatched() const {
  for (const auto& [name, track] : script_.tracks)
    if (!track.matched) return name.first + " " + name.second;
  return {};
}

}  // namespace fieldcast::twin
