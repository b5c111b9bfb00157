#pragma once

#include <mpi.h>

#include <memory>

#include "core/study.hpp"
#include "rom/reduction.hpp"

namespace fieldcast::rom {

/// Reduces a transient heat study to a network of lumps that steps through time. The ranks share
/// out the runs of the full model.
[[nodiscard]] std::unique_ptr<Reduction> make_stepping_reduction(const Study& study, MPI_Comm comm);

}  // namespace fieldcast::rom
