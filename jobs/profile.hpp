#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace fieldcast::jobs {

/// Where and how jobs run at one site. docs/jobs.md describes each setting. An empty one is left to
/// the site's own default.
struct Profile {
  std::string backend = "local";  ///< Or "slurm".
  int ranks_per_point = 1;
  int restarts = 20;  ///< The most times that an interrupted job is started again.
  std::filesystem::path scratch;
  int at_once = 4;  ///< The most local jobs that run at once on one machine.

  std::string partition;
  std::string account;
  std::string qos;
  int nodes = 1;
  int ranks_per_node = 0;  ///< Zero means `ranks_per_point`.
  int megabytes = 0;       ///< The memory of each node.
  int minutes = 240;       ///< The wall limit of each start.
  int warning_seconds = 0;
  std::vector<std::string> launcher{"srun", "--mpi=pmix"};
  std::vector<std::string> modules;
  std::vector<std::string> sbatch;  ///< Further options.
  double poll_seconds = 10;
  bool scrontab = true;

  [[nodiscard]] bool on_slurm() const { return backend == "slurm"; }
  /// The total ranks of a SLURM allocation.
  [[nodiscard]] int ranks() const {
    return nodes * (ranks_per_node > 0 ? ranks_per_node : ranks_per_point);
  }
};

/// Reads the profile from `file`, or else from $FIELDCAST_PROFILE, or else from `profile.toml` in
/// the store, or else uses the defaults. A `backend` that is not empty overrides the file's.
[[nodiscard]] Profile read_profile(const std::filesystem::path& file,
                                   const std::filesystem::path& store,
                                   const std::string& backend = "");

}  // namespace fieldcast::jobs
