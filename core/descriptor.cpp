#include "core/descriptor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "core/error.hpp"

namespace fieldcast {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor Descriptor::duplicate() const { return Descriptor(fcntl(number_, F_DUPFD_CLOEXEC, 0)); }

bool Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    auto count = send(number_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno == ENOTSOCK) count = ::write(number_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

Connection::Connection() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw WorkError("cannot connect to a new process: {}.", std::strerror(errno));
  near = Descriptor(ends[0]);
  far = Descriptor(ends[1]);
}

std::optional<std::string> LineReader::next(int wait_milliseconds) {
  std::size_t end = 0;
  for (std::size_t searched = 0; (end = unread_.find('\n', searched)) == std::string::npos;) {
    searched = unread_.size();
    pollfd watched{.fd = source_.get(), .events = POLLIN};
    if (ended_ || poll(&watched, 1, wait_milliseconds) <= 0) return std::nullopt;
    std::array<char, 1 << 16> block;
    const auto count = read(source_.get(), block.data(), block.size());
    if (count > 0) unread_.append(block.data(), count);
    ended_ = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
  }
  auto line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

}  // namespace fieldcast
