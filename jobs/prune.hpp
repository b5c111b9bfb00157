#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jobs/jobs.hpp"

namespace fieldcast::jobs {

struct PruneOptions {
  double days = 30;  ///< Only items older than this are removed.
  /// The number of newest versions to keep of each artifact. Unset keeps all.
  std::optional<int> keep;
  bool dry_run = false;
};

struct Pruned {
  std::vector<std::string> jobs;
  std::vector<std::string> versions;  ///< As NAME@VERSION.
  std::uintmax_t bytes = 0;
};

/// Removes this user's jobs that have ended, with the run folders made for them, and old versions.
/// A version stays if it is current or the newest, if its name is pinned, if a remaining job
/// published it, or if a remaining version was built on it.
Pruned prune(const Jobs& jobs, const PruneOptions& options);

}  // namespace fieldcast::jobs
