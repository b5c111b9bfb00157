#pragma once

#include <mpi.h>

#include <memory>

#include "core/model.hpp"
#include "core/study.hpp"

namespace fieldcast::fatigue {

/// An upright structure under recorded loads, or in random wind and waves whose phases come from
/// the request's seed. It is reduced once, and again only if an input changes the structure.
/// Collective on `comm`.
[[nodiscard]] std::unique_ptr<Model> make_fatigue_model(const Study& study, MPI_Comm comm);

}  // namespace fieldcast::fatigue
