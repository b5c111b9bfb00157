#include "app/service/channel.hpp"

#include <poll.h>

#include <algorithm>
#include <utility>

namespace fieldcast::service {
namespace {

constexpr double idle_seconds = 5;
constexpr double request_seconds = 20;
constexpr double stalled_reply_seconds = 20;

}  // namespace

Channel::Channel(int socket, SSL_CTX* tls)
    : socket_(socket), bio_(BIO_new_socket(socket, BIO_CLOSE), BIO_free_all) {
  BIO_socket_nbio(socket, 1);
  BIO_set_tcp_ndelay(socket, 1);
  if (tls != nullptr) bio_.reset(BIO_push(BIO_new_ssl(tls, 0), bio_.release()));
}

// To close with a refused body unread would reset the connection, and lose the reply.
Channel::~Channel() {
  BIO_ssl_shutdown(bio_.get());
  shutdown(socket_, SHUT_WR);
  pollfd watched{.fd = socket_, .events = POLLIN};
  for (const Stopwatch clock; clock.seconds() < 2 && poll(&watched, 1, 500) > 0;)
    if (recv(socket_, block_.data(), block_.size(), 0) <= 0) break;
  ERR_clear_error();
}

bool Channel::await(double seconds) const {
  const bool reads = BIO_should_read(bio_.get()) != 0;
  pollfd watched{.fd = socket_, .events = static_cast<short>(reads ? POLLIN : POLLOUT)};
  const double left = seconds - clock_.seconds();
  return BIO_should_retry(bio_.get()) != 0 && left > 0 &&
         poll(&watched, 1, static_cast<int>(1000 * left)) > 0;
}

bool Channel::fill(double seconds) {
  while (unread_.empty()) {
    if (const int count = BIO_read(bio_.get(), block_.data(), block_.size()); count > 0)
      unread_ = {block_.data(), static_cast<std::size_t>(count)};
    else if (!await(seconds))
      return false;
  }
  return true;
}

bool Channel::await_request() {
  clock_ = {};
  const bool came = fill(idle_seconds);
  clock_ = {};
  return came;
}

ssize_t Channel::read(char* bytes, size_t size) {
  // A client may be waiting for "100 Continue".
  if (is_spent() || (unread_.empty() && !(flush() && fill(request_seconds)))) return -1;
  const auto count = unread_.copy(bytes, std::min(size, allowance_));
  unread_.remove_prefix(count);
  allowance_ -= count;
  return static_cast<ssize_t>(count);
}

ssize_t Channel::write(const char* bytes, size_t size) {
  unsent_.append(bytes, size);
  return static_cast<ssize_t>(size);
}

bool Channel::flush() {
  const auto bytes = std::exchange(unsent_, {});
  for (std::string_view left = bytes; !left.empty();) {
    clock_ = {};
    const int count = BIO_write(bio_.get(), left.data(),
                                static_cast<int>(std::min<std::size_t>(left.size(), 1 << 20)));
    if (count > 0)
      left.remove_prefix(count);
    else if (!await(stalled_reply_seconds))
      return false;
  }
  return true;
}

}  // namespace fieldcast::service
