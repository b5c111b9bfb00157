#pragma once

#include <mpi.h>

#include <memory>

#include "core/model.hpp"
#include "core/study.hpp"

namespace fieldcast::plugin {

/// The Solver in the shared library that `model.library` names, as a model. Collective on `comm`.
[[nodiscard]] std::unique_ptr<Model> make_plugin_model(const Study& study, MPI_Comm comm);

}  // namespace fieldcast::plugin
