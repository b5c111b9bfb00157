#pragma once

#include <exception>
#include <string>
#include <utility>

namespace fieldcast::app {

/// The work was stopped from outside, and the same command resumes it. This is no runtime_error, so
/// that nothing takes it for a failed run.
class Stopped : public std::exception {
 public:
  explicit Stopped(std::string message) : message_(std::move(message)) {}
  [[nodiscard]] const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

inline constexpr int stopped_status = 75;

/// From now on SIGINT, SIGTERM and SIGUSR1 make throw_if_stopped() throw. If the program has not
/// ended three seconds later, as in a long fit, it exits with stopped_status by itself.
void stop_on_signals();

/// Like stop_on_signals(), and also stops once so many seconds have passed.
void stop_after(double seconds);

/// Whether stop_on_signals() was called, which a command does if it can resume.
[[nodiscard]] bool resumable();

void throw_if_stopped();

}  // namespace fieldcast::app
