#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace fieldcast {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  /// A close-on-exec duplicate.
  [[nodiscard]] Descriptor duplicate() const;
  /// False, with errno set, if not all of `bytes` could be written. Raises no SIGPIPE on a socket.
  [[nodiscard]] bool write(std::string_view bytes) const;

 private:
  int number_;
};

/// A close-on-exec socket pair.
struct Connection {
  Connection();
  Descriptor near;
  Descriptor far;
};

/// Splits what arrives on a descriptor into lines.
class LineReader {
 public:
  explicit LineReader(Descriptor source) : source_(std::move(source)) {}

  /// The next line, or nothing if the wait or the stream ends first, or a signal comes.
  /// A negative wait has no limit.
  [[nodiscard]] std::optional<std::string> next(int wait_milliseconds);
  [[nodiscard]] bool ended() const { return ended_; }

 private:
  Descriptor source_;
  std::string unread_;
  bool ended_ = false;
};

}  // namespace fieldcast
