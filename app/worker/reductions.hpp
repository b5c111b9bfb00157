#pragma once

#include <mpi.h>

#include <memory>

#include "core/study.hpp"
#include "rom/reduction.hpp"

namespace fieldcast::app {

/// The reduction that the study's `reduced.type` names. Collective on `comm`. Throws InputError for
/// any fault in `[reduced]`, `[model]` or `[outputs]`, unknown keys included.
[[nodiscard]] std::unique_ptr<rom::Reduction> make_reduction(const Study& study, MPI_Comm comm);

}  // namespace fieldcast::app
