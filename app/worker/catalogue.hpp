#pragma once

#include <mpi.h>

#include <memory>

#include "core/model.hpp"
#include "core/study.hpp"
#include "rom/reduction.hpp"

namespace fieldcast::app {

/// The model that the study's `model.type` names. Collective on `comm`. Throws InputError for any
/// fault in `[model]` or `[outputs]`, unknown keys included.
[[nodiscard]] std::unique_ptr<Model> make_model(const Study& study, MPI_Comm comm);

/// Like make_model(), for the reduction that `reduced.type` names.
[[nodiscard]] std::unique_ptr<rom::Reduction> make_reduction(const Study& study, MPI_Comm comm);

}  // namespace fieldcast::app
