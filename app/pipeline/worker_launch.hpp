#pragma once

#include "core/child.hpp"
#include "core/cores.hpp"

namespace fieldcast::app {

/// How the ranks are used.
struct Ranks {
  int count = 1;          ///< The number of workers.
  bool together = false;  ///< Whether all workers share each run.
  int per_point = 1;      ///< The ranks of each worker.
  /// A command that takes "-n COUNT PROGRAM". If empty, $FIELDCAST_LAUNCHER, or else mpiexec.
  std::string launcher;
  int for_command = 1;  ///< The ranks that a command model is told to start for itself.

  [[nodiscard]] int total() const { return count * per_point; }
  /// The ranks that share a run.
  [[nodiscard]] int group() const { return together ? total() : per_point; }
};

/// Throws InputError for a count that makes no sense.
void check_ranks(int count, int per_point = 1);

/// The command and environment that start the worker program, which stands beside this one.
[[nodiscard]] Launch worker_launch(const Ranks& ranks);

/// A program that stands beside this one. Throws WorkError if it does not.
[[nodiscard]] std::filesystem::path companion_program(const char* name);

}  // namespace fieldcast::app
