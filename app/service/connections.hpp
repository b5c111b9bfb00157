#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>

#include "core/descriptor.hpp"

namespace fieldcast::service {

/// The clients' open sockets. When there are too many, the least deserving makes room, so that no
/// number of slow clients keeps another out.
class Connections {
 public:
  /// In the order in which they give way. One that is at work never does.
  enum class Standing { without_token, idle, at_work };

  struct Entry {
    Descriptor socket;
    std::atomic<Standing> standing = Standing::without_token;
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
