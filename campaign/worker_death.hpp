#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/child.hpp"
#include "core/error.hpp"

namespace fieldcast::campaign {

/// One worker is gone, or all are, and with them whatever they had in hand.
class WorkerDeath : public WorkError {
 public:
  WorkerDeath(const std::string& message, bool by_crash, std::vector<std::string> last_lines = {},
              bool by_kill = false)
      : WorkError("{}", message), crashed(by_crash), killed(by_kill), log(std::move(last_lines)) {}

  bool crashed;  ///< False if they may just as well have been killed from outside.
  bool killed;   ///< Whether it was by a signal that asks a process to end.
  std::vector<std::string> log;
  /// The one that died, if the others work on. It has been replaced, and is idle.
  std::optional<int> worker;
};

/// Finds why a worker's process ended. Make it when that process starts.
class DeathWatch {
 public:
  DeathWatch();

  /// `ending` is empty if the process has only fallen silent. It may be that of a launcher.
  [[nodiscard]] WorkerDeath explain(const std::optional<Ending>& ending, bool is_launcher) const;

 private:
  long memory_kills_;  ///< Of the machine.
};

}  // namespace fieldcast::campaign
