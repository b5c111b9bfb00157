#pragma once

#include <functional>
#include <thread>

#include "core/error.hpp"

namespace fieldcast::twin {

/// Repeats a chore on a thread of its own, so that no cycle waits for it. A failure is a warning,
/// given once, and the chore goes on.
class Background {
 public:
  Background(std::function<void()> chore, Notify notify);

 private:
  std::jthread thread_;
};

}  // namespace fieldcast::twin
