#pragma once

#include <mpi.h>

#include <memory>

#include "core/study.hpp"
#include "rom/reduction.hpp"

namespace fieldcast::rom {

/// A modal, static or dynamic model projected on one basis, for any inputs within their ranges.
[[nodiscard]] std::unique_ptr<Reduction> make_parametric_reduction(const Study& study,
                                                                   MPI_Comm comm);

}  // namespace fieldcast::rom
