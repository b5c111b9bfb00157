#pragma once

#include <condition_variable>
#include <mutex>

namespace fieldcast::service {

/// A counting semaphore for std::unique_lock. GCC 12's std::counting_semaphore can miss a release.
class Semaphore {
 public:
  explicit Semaphore(int count) : free_(count) {}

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
