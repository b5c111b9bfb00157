#pragma once

#include <petscpc.h>

#include "fem/algebra/inverse.hpp"

/// PETSc's factorisations and preconditioners. All calls are collective.
namespace fieldcast::fem {

/// Selects CHOLMOD for a positive definite matrix on one rank, and MUMPS otherwise.
void use_factorisation(PC preconditioner, bool positive_definite, const Communicator& ranks);

[[nodiscard]] std::unique_ptr<Inverse> petsc_cholesky(const ConstrainedMatrix& matrix);

/// One cycle of GAMG, with this rank's rows of the six `rigid_motions` as the near null space.
[[nodiscard]] std::unique_ptr<Inverse> petsc_multigrid(const ConstrainedMatrix& matrix,
                                                       const Vectors& rigid_motions);

/// One cycle of PCMG, with GAMG on the `coarse` level that `up` prolongs from.
[[nodiscard]] std::unique_ptr<Inverse> petsc_two_level(const ConstrainedMatrix& fine,
                                                       const BlockMatrix& up,
                                                       const ConstrainedMatrix& coarse,
                                                       const Vectors& coarse_rigid_motions);

/// The number of negative eigenvalues of a symmetric matrix, from MUMPS's LDLᵀ factorisation.
[[nodiscard]] int negative_eigenvalues(const Operator& matrix);

}  // namespace fieldcast::fem
