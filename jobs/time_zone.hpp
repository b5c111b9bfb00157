#pragma once

#include <map>
#include <string>

#include "jobs/job.hpp"

namespace fieldcast::jobs {

/// A time zone as a table of its offsets, so that every machine reads it alike, whatever its own
/// zone is and whichever zones it knows.
class TimeZone {
 public:
  /// The zone of whichever process asks.
  TimeZone() = default;
  /// From text(). An empty text gives the above.
  explicit TimeZone(const std::string& text);
  /// This process's zone, as its rules stand today, for the fifty years after `start`.
  [[nodiscard]] static TimeZone local_from(Time start);

  /// On one line.
  [[nodiscard]] std::string text() const;
  /// The seconds by which its clocks are ahead of UTC.
  [[nodiscard]] long offset(Time time) const;

 private:
  std::map<Time, long> offsets_;  ///< From each time on.
};

}  // namespace fieldcast::jobs
