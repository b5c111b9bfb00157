#pragma once

#include <functional>
#include <string>

#include "jobs/record.hpp"
#include "jobs/slurm/client.hpp"

// A handover is one call of sbatch for a job. Each has a number and a file, which is made first and
// by one process only, so that none is ever repeated. Only the latest handover's SLURM job may run:
// an earlier one that turns up after all ends at once.
namespace fieldcast::jobs::slurm {

struct Handover {
  int number = 0;  ///< Zero if sbatch has not been called.
  double time = 0;
  std::string slurm_id;  ///< Empty until SLURM has confirmed it.
  std::string cluster;   ///< Empty unless sbatch has named one, as it does with --clusters.
};

[[nodiscard]] Handover latest_handover(const Job& job);
/// Notes the id that SLURM has given.
void confirm(const Job& job, const Handover& handover, const std::string& slurm_id);
/// The controller that holds the submitted job, or the controllers that may hold it.
[[nodiscard]] Controller controller_of(const Job& job, const Handover& handover);
/// Its name in SLURM, by which it is found when sbatch gave no id.
[[nodiscard]] std::string slurm_name(const Job& job, const Handover& handover);

/// Calls sbatch for the attempt after `last`, unless another process already has. Returns why the
/// job is pending. Throws Refusal.
std::string hand_over(const Job& job, const Handover& last);

/// Throws Refusal if SLURM would not take the job.
void test_handover(const Job& job);

struct Restart {
  bool resumes = false;  ///< If not, the job fails at the wall limit.
  /// Whether it needs a new SLURM job. A node can keep the remains of a step that lost one of its
  /// nodes, and then refuses the steps of a requeued job, which have the same numbers.
  bool is_after_failure = false;
};

/// Called inside a job whose command was interrupted: requeues it, unless SLURM is cancelling or
/// already requeuing it. An unresponsive controller is retried until `is_taken_over` is true.
void requeue(const Job& job, const Handover& handover, Restart restart,
             const std::function<bool()>& is_taken_over);

}  // namespace fieldcast::jobs::slurm
