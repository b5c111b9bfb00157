#pragma once

#include <mpi.h>

#include <memory>

#include "core/study.hpp"
#include "rom/reduction.hpp"

namespace fieldcast::rom {

/// A library of the parts of a modal or static model, each in its pristine and altered states.
[[nodiscard]] std::unique_ptr<Reduction> make_component_reduction(const Study& study,
                                                                  MPI_Comm comm);

}  // namespace fieldcast::rom
