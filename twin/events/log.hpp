#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace fieldcast::twin {

struct LoggedEvent {
  double time = 0;
  std::string object;
  std::string event;

  friend bool operator==(const LoggedEvent&, const LoggedEvent&) = default;
};
using EventLog = std::vector<LoggedEvent>;

/// A table with the columns `time`, `object` and `event`.
[[nodiscard]] EventLog read_event_log(const std::filesystem::path& file);
[[nodiscard]] std::string event_table(const EventLog& log);

/// A log sorted for replay, by object and event.
struct ReplaySchedule {
  struct Track {
    std::vector<double> times;  ///< Ascending.
    std::size_t next = 0;
    bool matched = false;
  };
  std::map<std::pair<std::string, std::string>, Track> tracks;
};

}  // namespace fieldcast::twin
