#pragma once

#include <openssl/ssl.h>

#include <memory>
#include <string>

#include "core/stopwatch.hpp"

namespace fieldcast::service {

/// One client's connection, plain or with TLS. No call waits for ever.
class Channel {
 public:
  /// The socket stays its caller's to close. `tls` may be null.
  Channel(int socket, SSL_CTX* tls);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  /// Reading fails once this many seconds have passed.
  void allow(double seconds);
  /// Waits for more bytes, and appends them. False if none come.
  [[nodiscard]] bool read(std::string& bytes);
  /// False if the client has left, or has stopped reading.
  [[nodiscard]] bool write(std::string_view bytes);

 private:
  /// Waits until the socket is ready for what OpenSSL wants.
  [[nodiscard]] bool await(double seconds) const;

  int socket_;
  std::unique_ptr<BIO, void (*)(BIO*)> bio_;
  Stopwatch clock_;
  double allowance_ = 0;
};

}  // namespace fieldcast::service
