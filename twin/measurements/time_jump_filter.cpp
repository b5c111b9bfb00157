#include "twin/measurements/time_jump_filter.hpp"

#include <algorithm>
#include <ctime>

namespace fieldcast::twin {
namespace {

constexpr double seconds_in_a_day = 86400;

}  // namespace

bool TimeJumpFilter::next(Reading& reading) {
  current_.reset();
  if (waiting_.empty()) {
    if (has_ended_ || !source_.next(reading)) return false;
    if (!is_active_ || !leaps(reading.instant)) {
      believe(reading.instant);
      return true;
    }
    waiting_.push_back({reading, source_.place(), source_.may_continue()});
  }
  const double first = waiting_.front().reading.instant;
  const auto ruling = leaps(first) ? judge(first) : Ruling::believed;
  const auto taken = waiting_.begin() + (ruling == Ruling::overtaken ? 1 : 0);
  current_ = std::move(*taken);
  waiting_.erase(taken);
  reading = std::move(current_->reading);
  current_->is_misdated = ruling == Ruling::misdated;
  if (ruling != Ruling::overtaken)
    overtakers_.clear();
  else if (reading.instant > newest_)
    overtakers_.insert(reading.instant);
  if (!current_->is_misdated) believe(reading.instant);
  return true;
}

/// Waiting costs a live twin time, so it does not wait over a few minutes' gap, and doubts its
/// first reading only if that is a date well beyond today.
bool TimeJumpFilter::leaps(double instant) const {
  const bool is_live = source_.is_live();
  if (std::isinf(newest_))
    return is_live ? instant * source_.seconds_per_unit >
                         static_cast<double>(std::time(nullptr)) + 365 * seconds_in_a_day
                   : !std::isnan(instant);
  const double usual = steps_.empty() ? 0 : std::ranges::max(steps_);
  return instant - newest_ > std::max(10 * usual, is_live ? 600 / source_.seconds_per_unit : 0);
}

/// Later instants speak for it. Those that go on from before it speak against it, though one of
/// them may only be late.
TimeJumpFilter::Ruling TimeJumpFilter::judge(double instant) {
  const auto misdated_if = [](bool holds) { return holds ? Ruling::misdated : Ruling::believed; };
  constexpr std::size_t most_waiting = 100'000;
  const auto is_long = [&](double span) {
    return span * source_.seconds_per_unit > 30 * seconds_in_a_day;
  };
  const bool is_far = is_long(instant - newest_);
  // A clock that is that wrong may stay so for several readings.
  const std::size_t enough = is_far ? 4 : 1;
  std::set<double> after;
  auto before = overtakers_;
  for (std::size_t i = 1; i <= most_waiting && (i < waiting_.size() || read_ahead()); ++i) {
    const double other = waiting_[i].reading.instant;
    if (other > instant) after.insert(other);
    if (other > newest_ && other < instant - source_.lateness) before.insert(other);
    if (after.size() >= enough && after.size() >= before.size()) return Ruling::believed;
    // At the start, only these show what a usual step is.
    if (before.size() >= 2)
      return misdated_if(!steps_.empty() ||
                         instant - *before.rbegin() > 10 * (*before.rbegin() - *before.begin()));
    if (is_far && i == 1 && !steps_.empty() && !leaps(other)) return Ruling::overtaken;
  }
  // The readings have ended, so the size of the leap has to decide.
  if (!after.empty()) return Ruling::believed;
  if (before.empty())
    return misdated_if(is_far && !steps_.empty() &&
                       instant - newest_ > 1000 * std::ranges::max(steps_));
  return misdated_if(std::isinf(newest_) ? is_long(instant - *before.begin())
                                         : instant - newest_ > 10 * (*before.begin() - newest_));
}

bool TimeJumpFilter::read_ahead() {
  Reading reading;
  has_ended_ = has_ended_ || !source_.next(reading);
  if (!has_ended_) waiting_.push_back({reading, source_.place(), source_.may_continue()});
  return !has_ended_;
}

void TimeJumpFilter::believe(double instant) {
  constexpr std::size_t most_steps = 8;
  if (!(instant > newest_)) return;
  if (std::isfinite(newest_)) steps_.push_back(instant - newest_);
  if (steps_.size() > most_steps) steps_.pop_front();
  newest_ = instant;
}

}  // namespace fieldcast::twin
