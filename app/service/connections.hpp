#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>

#include "core/descriptor.hpp"

namespace fieldcast::service {

/// The clients' open sockets. At the limit, the oldest one of the lowest priority is closed, so
/// that slow clients cannot lock others out.
class Connections {
 public:
  /// In order of eviction. A busy connection is never evicted.
  enum class Priority { without_token, idle, busy };

  struct Entry {
    Descriptor socket;
    std::atomic<Priority> priority = Priority::without_token;
    bool is_evicted = false;
  };
  using Handle = std::list<Entry>::iterator;

  /// Waits until there is room.
  [[nodiscard]] Handle add(Descriptor socket);
  /// Closes the socket.
  void remove(Handle entry);

 private:
  void evict_one();

  std::mutex mutex_;
  std::condition_variable removed_;
  std::list<Entry> entries_;  ///< The oldest is first.
};

}  // namespace fieldcast::service
