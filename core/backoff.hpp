#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

#include "core/stopwatch.hpp"

namespace fieldcast {

/// Paces a polling loop. Each pause is a small share of the wait so far, so a short wait is noticed
/// at once and a long one costs no processor time.
class Backoff {
 public:
  void pause() const {
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::clamp(waited() / 100, 20e-6, 5e-3)));
  }
  [[nodiscard]] double waited() const { return stopwatch_.seconds(); }

 private:
  Stopwatch stopwatch_;
};

}  // namespace fieldcast
