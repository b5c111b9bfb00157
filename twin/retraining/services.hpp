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
  std::filesystem::path folder;  ///< With the runs to reuse; empty for a new one.
  std::vector<Input> ranges;     ///< In place of the study's.
  int points = 0;                ///< In all; zero for the study's.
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

/// What a run may use of the world. None of it changes a result, and each part is optional.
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
