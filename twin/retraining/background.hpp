#pragma once

#include <functional>
#include <thread>

#include "core/error.hpp"

namespace fieldcast::twin {

/// Repeats a task on a background thread, so that no cycle waits for it. A failure is reported once
/// as a warning, and the task continues.
class Background {
 public:
  Background(std::function<void()> chore, Notify notify);

 private:
  std::jthread thread_;
};

}  // namespace fieldcast::twin
