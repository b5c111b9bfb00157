#include "campaign/worker_death.hpp"

#include <csignal>
#include <fstream>

namespace fieldcast::campaign {
namespace {

/// How many processes the kernel has killed for want of memory.
long count_memory_kills() {
  std::ifstream counters("/proc/vmstat");
  std::string name;
  for (long count = 0; counters >> name >> count;)
    if (name == "oom_kill") return count;
  return 0;
}

}  // namespace

DeathWatch::DeathWatch() : memory_kills_(count_memory_kills()) {}

WorkerDeath DeathWatch::explain(const std::optional<ExitStatus>& ending, bool is_launcher) const {
  auto message =
      fmt::format("the worker program {}.", ending ? ending->describe() : "stopped answering");
  // A launcher that is told to end exits with 1.
  bool crashed = ending && !ending->killed() && !(is_launcher && ending->status == 1);
  if (ending && ending->cause() == SIGKILL) {
    crashed = count_memory_kills() > memory_kills_;
    message += fmt::format(" {} ran out: use a coarser mesh, or fewer workers on each machine.",
                           crashed ? "Memory" : "If nobody killed it, memory");
  }
  return {message, crashed, {}, ending && ending->killed()};
}

}  // namespace fieldcast::campaign
