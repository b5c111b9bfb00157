#pragma once

#include <string>

#include "jobs/record.hpp"

// A handover is one call of sbatch for a job. Each has a number and a file, which is made first and
// by one process only, so that none is ever repeated. Only the latest handover's SLURM job may run:
// an earlier one that turns up after all ends at once.
namespace fieldcast::jobs::slurm {

struct Handover {
  int number = 0;  ///< Zero if there was none.
  double time = 0;
  std::string slurm_id;  ///< Empty until SLURM has confirmed it.
};

[[nodiscard]] Handover latest_handover(const Job& job);
/// Notes the id that SLURM has given.
void confirm(const Job& job, const Handover& handover, const std::string& slurm_id);
/// Its name in SLURM, by which it is found when sbatch gave no id.
[[nodiscard]] std::string slurm_name(const Job& job, const Handover& handover);

/// Makes the handover after `last`, unless another process has. Returns why the job waits.
/// Throws Refusal.
std::string hand_over(const Job& job, const Handover& last);

/// Throws Refusal if SLURM would not take the job.
void test_handover(const Job& job);

/// From inside a job whose command was interrupted: has SLURM start it again, unless SLURM is
/// ending it for good or is requeuing it anyway. One that does not `resume` fails at the wall
/// limit.
void requeue(const Job& job, const Handover& handover, bool resumes);

}  // namespace fieldcast::jobs::slurm
