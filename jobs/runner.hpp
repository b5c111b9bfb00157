#pragma once

#include <atomic>

#include "jobs/record.hpp"

namespace fieldcast::jobs {

/// The number of the last signal that asked the runner to stop, or zero.
using StopSignal = std::atomic<int>;

/// Runs a job in the process that its back end started: waits for its turn, runs its command, and
/// records the outcome. An interrupted command is restarted or requeued. `handover` numbers the
/// sbatch call that started this process, or is zero.
void run_job(const Job& job, int handover, const StopSignal& stop);

}  // namespace fieldcast::jobs
