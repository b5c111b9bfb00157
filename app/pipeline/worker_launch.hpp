#pragma once

#include "core/child.hpp"

namespace fieldcast::app {

/// How the ranks are used.
struct Ranks {
  int count = 1;
  bool together = false;  ///< On one run at a time, rather than each on its own.
};

/// The processors that this process may run on, within its container's quota.
[[nodiscard]] int available_cores();

/// Throws InputError for a count that makes no sense.
void check_ranks(int count);

/// The command and environment that start the worker program, which stands beside this one.
[[nodiscard]] Launch worker_launch(Ranks ranks);

}  // namespace fieldcast::app
