#pragma once

#include <array>
#include <bitset>
#include <string>

#include "jobs/time_zone.hpp"

namespace fieldcast::jobs {

/// Recurring times, on the clocks of one zone.
class Calendar {
 public:
  /// Takes "hourly", "daily", "weekly", "monthly", "quarterly", "yearly" or cron's five fields.
  /// Throws InputError for anything else, and for a date that never comes.
  explicit Calendar(const std::string& text, TimeZone zone = {});

  /// As cron's five fields.
  [[nodiscard]] const std::string& cron() const { return cron_; }
  [[nodiscard]] Time next_after(Time time) const;

 private:
  TimeZone zone_;
  std::string cron_;
  std::array<std::bitset<60>, 5> allowed_;  ///< Minutes, hours, days, months and weekdays.
  bool either_day_ = false;                 ///< In cron, a day and a weekday are alternatives.
};

}  // namespace fieldcast::jobs
