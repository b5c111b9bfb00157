#pragma once

#include <httplib.h>

#include <array>
#include <memory>
#include <string>

#include "core/stopwatch.hpp"

namespace fieldcast::service {

/// One client's connection, plain or with TLS, as httplib reads and writes it. httplib itself
/// bounds neither the headers nor a chunked body, nor the time that a request takes to arrive. This
/// does.
class Channel final : public httplib::Stream {
 public:
  /// Takes over the socket. `tls` may be null.
  Channel(int socket, SSL_CTX* tls);
  ~Channel() override;

  /// Waits for the next request's first byte. False if none comes.
  [[nodiscard]] bool await_request();
  /// Reading fails after this many more bytes.
  void allow(std::size_t bytes) { allowance_ = bytes; }
  [[nodiscard]] bool is_spent() const { return allowance_ == 0; }
  bool flush();

  [[nodiscard]] bool is_readable() const override { return true; }
  [[nodiscard]] bool is_writable() const override { return true; }
  ssize_t read(char* bytes, size_t size) override;
  ssize_t write(const char* bytes, size_t size) override;
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  [[nodiscard]] socket_t socket() const override { return socket_; }

 private:
  /// Waits until the socket is ready for what OpenSSL wants. False once `seconds` of the clock
  /// pass.
  [[nodiscard]] bool await(double seconds) const;
  bool fill(double seconds);

  int socket_;
  std::unique_ptr<BIO, void (*)(BIO*)> bio_;
  std::array<char, 1 << 14> block_;
  std::string_view unread_;
  std::string unsent_;
  std::size_t allowance_ = 0;
  Stopwatch clock_;
};

}  // namespace fieldcast::service
