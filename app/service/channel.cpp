#include "app/service/channel.hpp"

#include <openssl/err.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

namespace fieldcast::service {
namespace {

constexpr double stalled_reply_seconds = 20;

using ReadBlock = std::array<char, 1 << 14>;

}  // namespace

Channel::Channel(int socket, SSL_CTX* tls)
    : socket_(socket), bio_(BIO_new_socket(socket, BIO_NOCLOSE), BIO_free_all) {
  BIO_socket_nbio(socket, 1);
  BIO_set_tcp_ndelay(socket, 1);
  if (tls != nullptr) bio_.reset(BIO_push(BIO_new_ssl(tls, 0), bio_.release()));
}

// To close with a refused body unread would reset the connection, and lose the reply.
Channel::~Channel() {
  BIO_ssl_shutdown(bio_.get());
  shutdown(socket_, SHUT_WR);
  pollfd watched{.fd = socket_, .events = POLLIN};
  ReadBlock block;
  for (const Stopwatch clock; clock.seconds() < 2 && poll(&watched, 1, 500) > 0;)
    if (recv(socket_, block.data(), block.size(), 0) <= 0) break;
  ERR_clear_error();
}

bool Channel::await(double seconds) const {
  const bool reads = BIO_should_read(bio_.get()) != 0;
  pollfd watched{.fd = socket_, .events = static_cast<short>(reads ? POLLIN : POLLOUT)};
  return BIO_should_retry(bio_.get()) != 0 && seconds > 0 &&
         poll(&watched, 1, static_cast<int>(1000 * seconds)) > 0;
}

void Channel::allow(double seconds) {
  clock_ = {};
  allowance_ = seconds;
}

bool Channel::read(std::string& bytes) {
  ReadBlock block;
  while (clock_.seconds() < allowance_) {
    if (const int count = BIO_read(bio_.get(), block.data(), block.size()); count > 0) {
      bytes.append(block.data(), count);
      return true;
    }
    if (!await(allowance_ - clock_.seconds())) break;
  }
  return false;
}

bool Channel::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const int count = BIO_write(bio_.get(), bytes.data(),
                                static_cast<int>(std::min<std::size_t>(bytes.size(), 1 << 20)));
    if (count > 0)
      bytes.remove_prefix(count);
    else if (!await(stalled_reply_seconds))
      return false;
  }
  return true;
}

}  // namespace fieldcast::service
