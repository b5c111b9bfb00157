#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/descriptor.hpp"

namespace fieldcast {

using Environment = std::map<std::string, std::string>;

[[nodiscard]] Environment current_environment();

struct Launch {
  std::vector<std::string> command;  ///< The program, sought on PATH, and its arguments.
  Environment environment;
  std::filesystem::path folder;  ///< The working directory. Empty keeps the current one.
  /// The descriptors that become the standard streams; -1 for /dev/null.
  int input = -1;
  int output = -1;
  int errors = -1;
};

/// How a process ended.
struct ExitStatus {
  int status = 0;  ///< Its exit status, if it exited.
  int signal = 0;  ///< The signal that ended it, if one did.

  /// From the status that waitpid() gives.
  [[nodiscard]] static ExitStatus of(int wait_status);

  [[nodiscard]] bool ok() const { return status == 0 && signal == 0; }
  /// The terminating signal, including one that a shell or MPI launcher reports as 128 + signal.
  /// Zero or negative if there was none.
  [[nodiscard]] int cause() const { return signal != 0 ? signal : status - 128; }
  /// Whether a termination signal ended the process.
  [[nodiscard]] bool killed() const;
  /// "exited with status 3", or "was ended by signal 11 (Segmentation fault)".
  [[nodiscard]] std::string describe() const;
};

/// A running program, in a process group of its own. The whole group ends when this object does,
/// and also when this process dies, even by SIGKILL.
class Child {
 public:
  /// Throws WorkError if the program cannot be started.
  explicit Child(const Launch& launch);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Waits for the program to exit. Returns nothing if it still runs after `seconds`.
  std::optional<ExitStatus> wait(double seconds);
  /// Sends a signal to the program alone, if it still runs.
  void signal(int number) const;

 private:
  void end_group();

  Connection lifeline_;
  pid_t guard_ = 0;  ///< The process group's leader, which kills the group when `lifeline_` closes.
  pid_t program_ = 0;
  std::optional<ExitStatus> ending_;
};

/// Starts a program that outlives this process and its terminal, and inherits no descriptor but its
/// standard streams. Throws WorkError if no process can be started.
void start_detached(Launch launch);

}  // namespace fieldcast
