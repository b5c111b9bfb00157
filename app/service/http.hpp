#pragma once

#include <atomic>

#include "app/service/channel.hpp"
#include "app/service/connections.hpp"
#include "app/service/router.hpp"

namespace fieldcast::service {

/// Speaks HTTP/1.1 for a Router, and lets through only the calls that are public or bear the token.
class Http {
 public:
  Http(const Router& router, const std::string& token, std::size_t max_request_bytes);

  /// Answers a client's requests until it leaves, and keeps its priority up to date. Many threads
  /// call this at once.
  void serve_client(Channel& channel, std::atomic<Connections::Priority>& priority) const;

 private:
  class Exchange;

  const Router& router_;
  std::string token_digest_;
  std::size_t max_request_bytes_;
  mutable Semaphore large_bodies_{64};
};

}  // namespace fieldcast::service
