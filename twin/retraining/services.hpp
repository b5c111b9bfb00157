#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/inputs.hpp"

namespace fieldcast::twin {

class Clock;
class Sink;

/// A campaign to run as a job.
struct Order {
  std::filesystem::path study;
  std::filesystem::path folder;  ///< The run folder whose runs are reused. Empty for a new one.
  std::vector<Input> ranges;     ///< Input ranges that override the study's.
  int points = 0;                ///< The total number of points. Zero keeps the study's.
  std::string backend;
  std::filesystem::path profile;
  std::string key;
};

struct Delivery {
  std::string job;
  bool ended = false;
  std::string failure;
  std::filesystem::path artifact;
  std::string result;  ///< The JSON that `run` printed.
};

/// Submits the order unless its key was submitted before, and says at once how the job stands.
using Trainer = std::function<Delivery(const Order&)>;

/// The external services of a run. Each is optional, and none changes a result.
struct Services {
  Sink* records = nullptr;
  Notify notify;  ///< May be called from other threads.
  int threads = 0;
  Clock* clock = nullptr;
  /// Asked before each cycle; true ends the run in good order.
  std::function<bool()> should_stop;
  /// Where to keep the readings of a live stream, so that its run can be reproduced.
  std::filesystem::path tape;
  Trainer trainer;
  /// The operator's policy, under which a twin that follows a stream asks for retraining.
  std::filesystem::path retraining;
};

}  // namespace fieldcast::twin
