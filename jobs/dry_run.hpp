#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/jobs.hpp"
#include "jobs/record.hpp"

namespace fieldcast::jobs {

/// What a submission would do.
struct DryRun {
  struct Estimate {
    double wall_seconds = 0;
    int starts = 1;  ///< The number of starts that the wall-time limit makes necessary.
    double node_bytes = 0;
    double disk_bytes = 0;
    double free_bytes = 0;  ///< The free space on the run folder's file system.
  };

  std::string script;                ///< The SLURM batch script.
  std::optional<Estimate> estimate;  ///< For `run`, from a few trial points on this machine.
  std::string price;                 ///< The JSON of `run --dry-run`.
  std::vector<std::string> warnings;
};

/// Submits nothing, and leaves the store as it is. Throws InputError for a job that would be
/// refused.
[[nodiscard]] DryRun dry_run(const Jobs& jobs, const Submission& submission,
                             const StudyCheck& check = {});

[[nodiscard]] Json as_json(const DryRun& rehearsal);

/// Throws InputError if SLURM would refuse the job.
void test_with_slurm(const Job& job);

}  // namespace fieldcast::jobs
