#pragma once

#include "core/child.hpp"

// What Open MPI is told through the environment. Versions 4 and 5 name most settings differently,
// and each ignores the other's names.
namespace fieldcast::campaign {

/// Lets mpiexec run as root and with more ranks than cores, and keeps it from binding ranks, since
/// it would bind those of every job to the same cores.
[[nodiscard]] const Environment& mpiexec_settings();

/// Skips the probing of network cards and accelerators, which is most of MPI's start-up time.
[[nodiscard]] const Environment& one_machine_settings();

/// Without the variables of this process's own MPI job, which would make another MPI_Init fail.
/// The keys of mpiexec_settings() are kept, so that a user's own values reach a command model.
[[nodiscard]] Environment outside_mpi_job(Environment environment);

}  // namespace fieldcast::campaign
