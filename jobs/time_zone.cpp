#include "jobs/time_zone.hpp"

#include <fmt/format.h>

#include <ctime>
#include <sstream>

namespace fieldcast::jobs {

TimeZone::TimeZone(const std::string& text) {
  std::istringstream numbers(text);
  for (std::pair<Time, long> change; numbers >> change.first >> change.second;)
    offsets_.insert(change);
}

TimeZone TimeZone::local_from(Time start) {
  constexpr Time day = 86400;
  tzset();
  const TimeZone local;
  TimeZone zone;
  zone.offsets_[start] = local.offset(start);
  for (Time time = start; time < start + 50 * 366 * day; time += day) {
    if (local.offset(time) == local.offset(time + day)) continue;
    Time before = time;
    Time after = time + day;
    while (after - before > 1) {
      const Time middle = (before + after) / 2;
      (local.offset(middle) == local.offset(time) ? before : after) = middle;
    }
    zone.offsets_[after] = local.offset(after);
  }
  return zone;
}

std::string TimeZone::text() const {
  std::string line;
  for (const auto& [time, offset] : offsets_) line += fmt::format("{} {} ", time, offset);
  return line;
}

long TimeZone::offset(Time time) const {
  if (offsets_.empty()) {
    const std::time_t instant = time;
    std::tm local{};
    localtime_r(&instant, &local);
    return local.tm_gmtoff;
  }
  const auto next = offsets_.upper_bound(time);
  return (next == offsets_.begin() ? next : std::prev(next))->second;
}

}  // namespace fieldcast::jobs
