#include "twin/measurements/reading_order.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace fieldcast::twin {
namespace {

bool is_given(double value) { return !std::isnan(value); }
bool is_given(const std::string& text) { return !text.empty(); }

/// Whether `holds(known, news)` for each part of two readings.
template <typename Known, typename Test>
bool for_all_parts(Known& known, const Reading& news, const Test& holds) {
  for (std::size_t i = 0; i < news.values.size(); ++i)
    if (!holds(known.values[i], news.values[i])) return false;
  return holds(known.change, news.change) && holds(known.state, news.state);
}

bool says_nothing_new(const Reading& known, const Reading& news) {
  return for_all_parts(
      known, news, [](const auto& old, const auto& now) { return !is_given(now) || now == old; });
}

bool agree(const Reading& known, const Reading& news) {
  return for_all_parts(known, news, [](const auto& old, const auto& now) {
    return !is_given(now) || !is_given(old) || now == old;
  });
}

void merge_into(Reading& known, const Reading& news) {
  for_all_parts(known, news, [](auto& old, const auto& now) {
    if (is_given(now)) old = now;
    return true;
  });
}

}  // namespace

ReadingOrder::ReadingOrder(Source& source, bool is_steady, bool is_replay, Notify notify)
    : source_(source),
      screen_(source, !is_replay),
      is_steady_(is_steady),
      is_replay_(is_replay),
      notify_(std::move(notify)) {}

bool ReadingOrder::next(Reading& reading) {
  while (next_in_order(reading)) {
    if (is_replay_) {
      last_.instant = reading.instant;
    } else if (reading.instant != last_.instant) {
      last_ = reading;
    } else if (says_nothing_new(last_, reading)) {
      ++repeated_;
      continue;
    } else {
      merge_into(last_, reading);
    }
    ++taken_;
    return true;
  }
  return false;
}

bool ReadingOrder::next_in_order(Reading& reading) {
  constexpr std::size_t most_held = 1'000'000;
  while (!has_ended_ &&
         (held_.empty() || (!is_ripe(held_.begin()->first) && held_.size() < most_held))) {
    has_ended_ = !screen_.next(reading);
    if (has_ended_) break;
    if (screen_.is_misdated()) {
      skip("is dated far ahead of the others. Check its clock.");
      continue;
    }
    if (std::isnan(reading.instant) && is_steady_)
      reading.instant = std::isfinite(newest_) ? newest_ + 1 : 1;
    if (!screen_.may_continue()) unfinished_ = NAN;
    if (!(reading.instant >= last_.instant)) {
      skip(std::isnan(reading.instant)
               ? "has no time. Give it as 't' or 'time'."
               : "is older than the one before. Send readings in order, or give a link more "
                 "\"lateness\".");
      continue;
    }
    if (screen_.may_continue()) unfinished_ = reading.instant;
    if (reading.instant < newest_) ++reordered_;
    newest_ = std::max(newest_, reading.instant);
    if (held_.empty() && is_ripe(reading.instant)) return true;
    hold(reading);
  }
  if (held_.empty()) return false;
  reading = std::move(held_.extract(held_.begin()).mapped());
  return true;
}

bool ReadingOrder::is_ripe(double instant) const {
  return instant <= newest_ - source_.lateness && instant != unfinished_;
}

void ReadingOrder::hold(const Reading& reading) {
  const auto [first, end] = held_.equal_range(reading.instant);
  if (first == end || !agree(std::prev(end)->second, reading))
    held_.emplace_hint(end, reading.instant, reading);
  else if (says_nothing_new(std::prev(end)->second, reading))
    ++repeated_;
  else
    merge_into(std::prev(end)->second, reading);
}

void ReadingOrder::skip(std::string_view cause) {
  if (is_replay_) throw InputError(screen_.place(), "The reading {}", cause);
  if (++skipped_ <= most_reading_warnings && notify_)
    notify_("warning: " + screen_.place().locate(fmt::format("A skipped reading {}", cause)));
}

Json ReadingOrder::counts() const {
  return {{"taken", taken_},
          {"skipped", skipped_},
          {"repeated", repeated_},
          {"reordered", reordered_},
          {"garbled", source_.garbled()}};
}

}  // namespace fieldcast::twin
