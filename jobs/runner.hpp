#pragma once

#include <atomic>

#include "jobs/record.hpp"

namespace fieldcast::jobs {

/// The number of the last signal that asked the runner to stop, or zero.
using StopSignal = std::atomic<int>;

/// Does a job's work, in the process that its back end has started: waits for its turn, runs its
/// command, and records the outcome. If the command is interrupted, it is started again or
/// requeued. `handover` is the number of the SLURM handover that this is, or zero.
void run_job(const Job& job, int handover, const StopSignal& stop);

}  // namespace fieldcast::jobs
