#include "app/service/connections.hpp"

#include <sys/socket.h>
#include <utility>

namespace fieldcast::service {

Connections::Handle Connections::add(Descriptor socket) {
  constexpr std::size_t most = 400;  // Each may have a file open too, within the usual 1,024.
  std::unique_lock lock(mutex_);
  while (entries_.size() >= most) {
    evict_one();
    removed_.wait_for(lock, std::chrono::milliseconds(20));
  }
  entries_.emplace_back().socket = std::move(socket);
  return std::prev(entries_.end());
}

void Connections::remove(Handle entry) {
  const std::scoped_lock lock(mutex_);
  entries_.erase(entry);
  removed_.notify_one();
}

void Connections::evict_one() {
  for (const auto priority : {Priority::without_token, Priority::idle})
    for (auto& entry : entries_)
      if (entry.priority == priority && !std::exchange(entry.is_evicted, true)) {
        shutdown(entry.socket.get(), SHUT_RDWR);  // Its thread then ends.
        return;
      }
}

}  // namespace fieldcast::service
