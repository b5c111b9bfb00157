#pragma once

#include <mpi.h>

#include "core/model.hpp"
#include "core/study.hpp"

namespace fieldcast::app {

/// For the order {measured, samples, seed}: updates the study's model from the modes in that file,
/// and returns the record. Collective on `comm`.
[[nodiscard]] Json update_modes(const Model& model, const Study& study, const Json& order,
                                MPI_Comm comm);

}  // namespace fieldcast::app
