#pragma once

#include <mpi.h>

#include <memory>

#include "core/model.hpp"
#include "core/study.hpp"

/// The finite-element models. Creating, using and destroying one is collective, within a Session.
namespace fieldcast::fem {

[[nodiscard]] std::unique_ptr<Model> make_modal_model(const Study& study, MPI_Comm comm);
[[nodiscard]] std::unique_ptr<Model> make_static_model(const Study& study, MPI_Comm comm);
[[nodiscard]] std::unique_ptr<Model> make_dynamic_model(const Study& study, MPI_Comm comm);
[[nodiscard]] std::unique_ptr<Model> make_buckling_model(const Study& study, MPI_Comm comm);
[[nodiscard]] std::unique_ptr<Model> make_harmonic_model(const Study& study, MPI_Comm comm);
[[nodiscard]] std::unique_ptr<Model> make_random_model(const Study& study, MPI_Comm comm);
/// Several of those on one structure.
[[nodiscard]] std::unique_ptr<Model> make_analyses_model(const Study& study, MPI_Comm comm);
[[nodiscard]] std::unique_ptr<Model> make_heat_model(const Study& study, MPI_Comm comm);
/// Matrices that another program has exported. Each rank solves them alone.
[[nodiscard]] std::unique_ptr<Model> make_matrix_model(const Study& study);

}  // namespace fieldcast::fem
