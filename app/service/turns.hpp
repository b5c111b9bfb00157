#pragma once

#include <condition_variable>
#include <mutex>

namespace fieldcast::service {

/// A lock that several threads may hold at once, as with std::unique_lock. GCC 12's
/// std::counting_semaphore can sleep through a release.
class Turns {
 public:
  explicit Turns(int count) : free_(count) {}

  void lock() {
    std::unique_lock guard(mutex_);
    freed_.wait(guard, [&] { return free_ > 0; });
    --free_;
  }
  void unlock() {
    const std::scoped_lock guard(mutex_);
    ++free_;
    freed_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  int free_;
};

}  // namespace fieldcast::service
