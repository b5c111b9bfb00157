#pragma once

#include <functional>

#include "fem/algebra/partition.hpp"
#include "fem/algebra/petsc.hpp"

/// Wraps vectors and operators as PETSc objects, without copying them.
namespace fieldcast::fem {

/// `column` is this rank's share, and must outlive the result.
[[nodiscard]] OwnedVec as_vec(MPI_Comm comm, const auto& column) {
  OwnedVec view;
  check(VecCreateMPIWithArray(comm, 1, static_cast<PetscInt>(column.rows()), PETSC_DETERMINE,
                              column.data(), view.out()));
  return view;
}

using LinearMap = std::function<void(const Vectors& in, Vectors& out)>;

/// A shell matrix whose product is `map`, which must outlive it.
[[nodiscard]] OwnedMat as_mat(const Partition& partition, const LinearMap& map);

}  // namespace fieldcast::fem
