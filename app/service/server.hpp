#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "app/service/router.hpp"

namespace fieldcast::service {

struct ServerOptions {
  std::string host;
  int port = 0;  ///< Zero for any free one.
  std::filesystem::path certificate;
  std::filesystem::path private_key;
  std::string token;
  std::size_t max_request_bytes = 0;
};

/// A cryptographically random 256-bit token, in hexadecimal.
[[nodiscard]] std::string new_token();

/// Answers the calls that bear the token or are public, until the process ends. `ready` gets the
/// service's URL. Throws InputError for an address beyond loopback without TLS, where the token
/// could be overheard.
void serve(const Router& router, const ServerOptions& options,
           const std::function<void(const std::string&)>& ready);

}  // namespace fieldcast::service
