#include "twin/modes/pacer.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <nlohmann/json.hpp>

namespace fieldcast::twin {
namespace {

constexpr int most_relief = 8;
constexpr int cycles_before_restoring = 10;
/// The alarm's threshold, over the worst lag of normal running.
constexpr double alarm_factor = 3;
/// One slow cycle is the operating system's doing; so many in a row are a trend.
constexpr int cycles_before_alarm = 3;
constexpr double idle_seconds = 1e-3;

}  // namespace

double Clock::now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void Clock::wait_until(double time) {
  const double seconds = std::clamp(time - now(), 0.0, 1e9);
  const auto whole = static_cast<std::time_t>(seconds);
  const timespec length{whole, static_cast<long>(1e9 * (seconds - whole))};
  nanosleep(&length, nullptr);  // Unlike sleep_for, it ends on a signal to stop.
}

Pacer::Pacer(double wall_seconds, Clock& clock, Notify notify)
    : wall_seconds_(wall_seconds), clock_(clock), notify_(std::move(notify)) {}

bool Pacer::begin(double instant, bool source_is_live) {
  const double arrived = clock_.now();
  const double period = instant_ ? (instant - *instant_) * wall_seconds_ : 0;
  due_ += period;
  if (!instant_ || (source_is_live && arrived - ended_ > idle_seconds && arrived > due_))
    due_ = arrived;
  // Readings of one instant are due together, and do not overrun each other.
  overdue_ = period > 0 ? ended_ > due_ : overdue_;
  if (period > 0) adjust_relief(period);
  instant_ = instant;

  if (overdue_) {
    ++overruns_;
    if (!behind_since_) behind_since_ = due_;
  } else if (behind_since_) {
    ++catch_ups_;
    longest_catch_up_ = std::max(longest_catch_up_, ended_ - *behind_since_);
    behind_since_.reset();
  }
  if (arrived < due_) clock_.wait_until(due_);
  began_ = clock_.now();
  return overdue_;
}

void Pacer::adjust_relief(double period) {
  const double load = (ended_ - began_) / period;
  // Twice the work must still leave room, or the relief would come and go with every cycle.
  easy_cycles_ = !overdue_ && load < 0.4 ? easy_cycles_ + 1 : 0;
  if (overdue_ && (load > 0.9 || relief_ == 0)) relief_ = std::min(relief_ + 1, most_relief);
  if (easy_cycles_ == cycles_before_restoring) {
    relief_ = std::max(relief_ - 1, 0);
    easy_cycles_ = 0;
  }
}

void Pacer::end() {
  ended_ = clock_.now();
  lag_ = ended_ - due_;
  ++cycles_;
  lag_sum_ += lag_;
  worst_lag_ = std::max(worst_lag_, lag_);
  watch_lag();
}

void Pacer::watch_lag() {
  const bool has_learned = normal_cycles_ == learning_cycles;
  if (!has_learned && !overdue_) {
    ++normal_cycles_;
    worst_normal_lag_ = std::max(worst_normal_lag_, lag_);
  }
  // A twin that has never kept pace has no normal running to learn from.
  const bool is_late = has_learned ? lag_ > alarm_factor * worst_normal_lag_ : overdue_;
  late_cycles_ = is_late ? std::min(late_cycles_ + 1, cycles_before_alarm + 1) : 0;
  if (late_cycles_ != cycles_before_alarm) return;
  ++alarms_;
  if (notify_)
    notify_(fmt::format("alarm: the twin is {:.3g} s behind, against {:.3g} s in normal running.",
                        lag_, worst_normal_lag_));
}

Json Pacer::report() const {
  return {
      {"cycles", cycles_},
      {"overruns", overruns_},
      {"lag", {{"last", lag_}, {"mean", lag_sum_ / std::max(cycles_, 1L)}, {"worst", worst_lag_}}},
      {"behind", behind_since_.has_value()},
      {"catch_ups", catch_ups_},
      {"longest_catch_up", longest_catch_up_},
      {"alarm_threshold",
       normal_cycles_ == learning_cycles ? Json(alarm_factor * worst_normal_lag_) : Json()},
      {"alarms", alarms_}};
}

}  // namespace fieldcast::twin
