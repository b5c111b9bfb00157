#pragma once

#include <sundials/sundials_linearsolver.h>

namespace fieldcast::twin {

/// Eigen's sparse LU, for SUNDIALS' matrices of compressed columns whose pattern never changes.
/// Null if memory is short. SUNLinSolFree() releases it.
[[nodiscard]] SUNLinearSolver make_sparse_solver(SUNContext context);

}  // namespace fieldcast::twin
