#pragma once

#include <optional>

#include "core/stopwatch.hpp"
#include "twin/links/link.hpp"
#include "twin/retraining/services.hpp"

namespace fieldcast::twin {

/// The run was asked to stop while a link waited.
struct Interrupted : WorkError {
  using WorkError::WorkError;
};

/// Handles a link's waiting: polling for data, and reconnecting with back-off.
class Outage {
 public:
  /// A link that `writes` holds results, and so goes on trying for a while when the run is stopped.
  Outage(const Link& link, const Services& services, bool writes);

  /// Pauses before the next attempt, for longer each time. Throws WorkError when the link's
  /// patience is spent.
  void pause(const std::string& cause);
  /// Ends any outage. Call it after each successful operation.
  void end();

  void sleep(double seconds);
  /// Throws Interrupted if the run is to stop.
  void heed_stop();
  void say(const std::string& message) const;
  void warn(const std::string& message) const;

 private:
  Place place_;
  double patience_;
  bool writes_;
  Notify notify_;
  std::function<bool()> should_stop_;
  std::optional<Stopwatch> down_;
  std::optional<Stopwatch> stopping_;
};

}  // namespace fieldcast::twin
