#pragma once

#include <mpi.h>

#include <memory>

#include "core/study.hpp"
#include "rom/reduction.hpp"

namespace fieldcast::rom {

/// A dynamic model's lowest modes in state-space form, with its loads as the inputs.
[[nodiscard]] std::unique_ptr<Reduction> make_modal_reduction(const Study& study, MPI_Comm comm);

}  // namespace fieldcast::rom
