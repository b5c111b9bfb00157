#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/child.hpp"
#include "core/error.hpp"

namespace fieldcast::campaign {

/// One worker or all workers have died, and their unfinished jobs are lost.
class WorkerDeath : public WorkError {
 public:
  WorkerDeath(const std::string& message, bool by_crash, std::vector<std::string> last_lines = {},
              bool by_kill = false)
      : WorkError("{}", message), crashed(by_crash), killed(by_kill), log(std::move(last_lines)) {}

  bool crashed;  ///< False if the cause may have been a kill from outside.
  bool killed;   ///< Whether the cause was a termination signal.
  std::vector<std::string> log;
  /// The worker that died, if the others survive. It has been replaced, and is idle.
  std::optional<int> worker;
};

/// Finds why a worker's process ended. Make it when that process starts.
class DeathWatch {
 public:
  DeathWatch();

  /// `ending` is empty if the process only stopped responding. `is_launcher` says that it is the
  /// exit status of the MPI launcher.
  [[nodiscard]] WorkerDeath explain(const std::optional<ExitStatus>& ending,
                                    bool is_launcher) const;

 private:
  long memory_kills_;  ///< The machine's count of out-of-memory kills when the process started.
};

}  // namespace fieldcast::campaign
