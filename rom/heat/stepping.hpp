#pragma once

#include <mpi.h>

#include <memory>

#include "core/study.hpp"
#include "rom/reduction.hpp"

namespace fieldcast::rom {

/// Reduces a transient heat study to a thermal network of aggregates. Each of its histories, and
/// the reduction itself, is the work of one rank.
[[nodiscard]] std::unique_ptr<Reduction> make_stepping_reduction(const Study& study, MPI_Comm comm);

}  // namespace fieldcast::rom
