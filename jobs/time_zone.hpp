#pragma once

#include <map>
#include <string>

#include "jobs/job.hpp"

namespace fieldcast::jobs {

/// A time zone as a table of its offsets, so that every machine reads it alike, whatever its own
/// zone is and whichever zones it knows.
class TimeZone {
 public:
  /// The local zone of the process that uses it.
  TimeZone() = default;
  /// Parses the output of text(). Empty text gives the local zone.
  explicit TimeZone(const std::string& text);
  /// This process's zone, as its rules stand today, for the fifty years after `start`.
  [[nodiscard]] static TimeZone local_from(Time start);

  /// On one line.
  [[nodiscard]] std::string text() const;
  /// The seconds by which its clocks are ahead of UTC.
  [[nodiscard]] long offset(Time time) const;

 private:
  std::map<Time, long> offsets_;  ///< The UTC offset in force from each time on.
};

}  // namespace fieldcast::jobs
