#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "twin/events/calendar.hpp"
#include "twin/events/log.hpp"
#include "twin/instants.hpp"

namespace fieldcast::twin {

inline constexpr double never = std::numeric_limits<double>::infinity();

/// Something that happens at a set time. It is pending at most once: to schedule it again moves it.
class Timer {
 public:
  [[nodiscard]] bool pending() const { return order_ != 0; }
  /// The time for which it was last scheduled.
  [[nodiscard]] double due() const { return due_.time; }
  [[nodiscard]] const CompensatedTime& fine_due() const { return due_; }
  /// Ranks it among pending timers of the same time and priority.
  [[nodiscard]] std::uint64_t sequence() const { return order_ & (priority_unit - 1); }

 private:
  friend class Engine;
  static constexpr std::uint64_t priority_unit = std::uint64_t{1} << 56;

  void (*fire_)(void*) = nullptr;
  void* owner_ = nullptr;
  /// The order key of its live calendar entry. Entries with another key are stale.
  std::uint64_t order_ = 0;
  CompensatedTime due_{never};
  std::uint32_t index_ = 0;
  std::uint8_t priority_ = 0;
};

/// The clock of a discrete-event simulation, which starts at zero or later. Events happen in order
/// of time, then of priority (lowest first), then of scheduling. Times that differ only by rounding
/// are one.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() = default;

  /// A timer that calls `owner.*Method`, and lives as long as the engine. `object` and `event`
  /// stand for it in logs and messages.
  template <auto Method, class Owner>
  Timer& add_timer(Owner& owner, std::string object, std::string event, std::uint8_t priority = 0) {
    Timer& timer = timers_.emplace_back();
    timer.fire_ = [](void* self) { (static_cast<Owner*>(self)->*Method)(); };
    timer.owner_ = &owner;
    timer.index_ = static_cast<std::uint32_t>(labels_.size());
    timer.priority_ = priority;
    labels_.push_back({.event = std::move(event)});
    rename(timer, std::move(object));
    return timer;
  }
  void rename(const Timer& timer, std::string object);

  [[nodiscard]] double now() const { return now_.time; }
  [[nodiscard]] const CompensatedTime& fine_now() const { return now_; }
  /// The time remaining until `timer` is due.
  [[nodiscard]] double time_left(const Timer& timer) const {
    return timer.due() == now() ? 0 : timer.due_.since(now_);
  }
  [[nodiscard]] std::uint64_t events() const { return events_; }
  [[nodiscard]] std::size_t pending() const { return calendar_.size() - stale_; }

  void schedule(Timer& timer, double delay) { schedule_at(timer, now_.after(delay)); }
  void schedule_at(Timer& timer, double time) { schedule_at(timer, CompensatedTime{time}); }
  /// Throws WorkError for a time in the past. `never` leaves the timer idle.
  void schedule_at(Timer& timer, CompensatedTime when) {
    cancel(timer);
    if (adjusts_ || !(when.time > instant_end_)) [[unlikely]]
      when = adjusted(timer, when);
    timer.due_ = when;
    if (when.time != never)
      enter(timer, ++sequence_);
    else
      timer.due_.residue = 0;
  }
  void cancel(Timer& timer) {
    if (timer.pending()) withdraw(timer);
  }

  /// Handles the next event, unless it lies beyond `until`. Throws WorkError, naming the event that
  /// recurs, if the clock has stopped advancing.
  bool step(double until = never) {
    while (!calendar_.empty() && calendar_.first().time() <= end_of_instant(until)) {
      Timer& timer = *calendar_.first().timer;
      const auto order = calendar_.first().order;
      const double time = calendar_.first().time();
      calendar_.pop();
      if (calendar_.is_large()) __builtin_prefetch(calendar_.first().timer->owner_);
      if (timer.order_ != order) [[unlikely]] {
        --stale_;
        continue;
      }
      const bool is_new_instant = time > now_.time;
      set_clock(timer.due_);
      if (!calendar_.empty() && calendar_.first().time() <= instant_end_ && is_new_instant &&
          gather_instant(timer)) [[unlikely]]
        continue;
      timer.order_ = 0;
      if (++events_ >= next_look_) [[unlikely]]
        look_at(timer, until);
      timer.fire_(timer.owner_);
      return true;
    }
    return false;
  }
  /// Handles every event up to and including `until`, and leaves the clock there if it is finite.
  void run(double until = never);

  /// Runs to the very event at which `original` is paused. With the same model and seeds in both,
  /// that makes this a copy, even of processes, whose frames C++ cannot duplicate.
  void catch_up(const Engine& original);

  /// Empties the calendar and sets the clock.
  void reset(double time);
  /// Schedules a timer as it stood in a saved state.
  void restore(Timer& timer, CompensatedTime due, std::uint64_t sequence);

  /// Advances in ticks: each event is put off to the next multiple of `tick`. Zero turns it off.
  void set_increment(double tick);
  /// Appends each event to `log`, which must outlive the run. Null turns it off.
  void record(EventLog* log);
  /// The timers that `log` names fire at its times, in turn, whatever delays the model asks for,
  /// and no more once those are used up. An event that cannot happen yet happens as soon as it can.
  void replay(const EventLog& log);
  /// Whether ticks or a replay move events from the times asked for.
  [[nodiscard]] bool adjusts() const { return adjusts_; }
  /// The first "object event" in the log being replayed that no timer answers to; else empty.
  [[nodiscard]] std::string unmatched() const;

 private:
  struct Label {
    std::string object;
    std::string event;
    ReplaySchedule::Track* track = nullptr;
  };

  void enter(Timer& timer, std::uint64_t sequence) {
    timer.order_ = timer.priority_ * Timer::priority_unit + sequence;
    calendar_.push({timer.due(), timer.order_, &timer});
  }
  void set_clock(const CompensatedTime& time) {
    now_ = time;
    instant_end_ = time.time * (1 + time_rounding);
  }
  /// Gives the current time to all events that are due within rounding of it, so that they fire in
  /// order of priority. If there are any, it also reinserts `first`, which was already popped.
  bool gather_instant(Timer& first);
  void withdraw(Timer& timer);
  [[nodiscard]] CompensatedTime adjusted(const Timer& timer, CompensatedTime when) const;
  void look_at(const Timer& timer, double until);

  EventCalendar calendar_;
  CompensatedTime now_;
  double instant_end_ = 0;
  std::uint64_t sequence_ = 0;
  std::uint64_t events_ = 0;
  std::uint64_t next_look_ = 0;  ///< The event at which to log, or to check on the clock.
  std::size_t stale_ = 0;
  bool adjusts_ = false;

  double tick_ = 0;
  double marked_time_ = 0;
  std::uint64_t marked_events_ = 0;
  EventLog* log_ = nullptr;
  ReplaySchedule script_;
  std::deque<Timer> timers_;
  std::vector<Label> labels_;
};

}  // namespace fieldcast::twin
