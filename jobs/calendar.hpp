#pragma once

#include <array>
#include <bitset>
#include <string>

#include "jobs/time_zone.hpp"

namespace fieldcast::jobs {

/// A cron schedule in one time zone.
class Calendar {
 public:
  /// Takes "hourly", "daily", "weekly", "monthly", "quarterly", "yearly" or cron's five fields.
  /// Throws InputError for anything else, and for a date that never comes.
  explicit Calendar(const std::string& text, TimeZone zone = {});

  /// The schedule as cron's five fields.
  [[nodiscard]] const std::string& cron() const { return cron_; }
  [[nodiscard]] Time next_after(Time time) const;

 private:
  TimeZone zone_;
  std::string cron_;
  std::array<std::bitset<60>, 5> allowed_;  ///< Minutes, hours, days, months and weekdays.
  /// Whether matching either the day or the weekday suffices, as when cron restricts both.
  bool either_day_ = false;
};

}  // namespace fieldcast::jobs
