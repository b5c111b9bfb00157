#pragma once

#include <petscpc.h>

#include "fem/algebra/inverse.hpp"

/// PETSc's factorisations and preconditioners. All calls are collective.
namespace fieldcast::fem {

/// Makes a preconditioner a factorisation: CHOLMOD's where that can serve, and otherwise MUMPS's.
void use_factorisation(PC preconditioner, bool positive_definite, const Communicator& ranks);

[[nodiscard]] std::unique_ptr<Inverse> petsc_cholesky(const Grounded& matrix);

/// One cycle of GAMG. `rigid_motions` are this rank's rows of those six.
[[nodiscard]] std::unique_ptr<Inverse> petsc_multigrid(const Grounded& matrix,
                                                       const Vectors& rigid_motions);

/// One cycle of PCMG, with GAMG on the `coarse` level that `up` prolongs from.
[[nodiscard]] std::unique_ptr<Inverse> petsc_two_level(const Grounded& fine, const BlockMatrix& up,
                                                       const Grounded& coarse,
                                                       const Vectors& coarse_rigid_motions);

/// The inertia count of a symmetric matrix, from MUMPS's LDLᵀ factorisation.
[[nodiscard]] int negative_eigenvalues(const Operator& matrix);

}  // namespace fieldcast::fem
