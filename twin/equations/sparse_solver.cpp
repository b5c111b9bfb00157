#include "twin/equations/sparse_solver.hpp"

#include <nvector/nvector_serial.h>
#include <sunmatrix/sunmatrix_sparse.h>

#include <Eigen/SparseLU>
#include <new>

namespace fieldcast::twin {
namespace {

// SUNDIALS 6 and 7 name these differently.
constexpr int success = 0;
constexpr int fatal_failure = -1;

using SparseColumns = Eigen::SparseMatrix<double, Eigen::ColMajor, sunindextype>;

struct SparseFactors {
  Eigen::SparseLU<SparseColumns> lu;
  bool is_ordered = false;
};

SparseFactors& factors_of(SUNLinearSolver solver) {
  return *static_cast<SparseFactors*>(solver->content);
}

int factorise(SUNLinearSolver solver, SUNMatrix given) try {
  const auto size = SM_COLUMNS_S(given);
  const SparseColumns matrix = Eigen::Map<const SparseColumns>(
      size, size, SM_INDEXPTRS_S(given)[size], SM_INDEXPTRS_S(given), SM_INDEXVALS_S(given),
      SM_DATA_S(given));
  auto& [lu, is_ordered] = factors_of(solver);
  if (!is_ordered) lu.analyzePattern(matrix);
  is_ordered = true;
  lu.factorize(matrix);
  return lu.info() == Eigen::Success ? success : SUNLS_LUFACT_FAIL;
} catch (const std::bad_alloc&) {
  return fatal_failure;
}

int substitute(SUNLinearSolver solver, SUNMatrix /*matrix*/, N_Vector solution, N_Vector right,
               double /*tolerance*/) try {
  const auto view = [](N_Vector of) {
    return Eigen::VectorXd::Map(NV_DATA_S(of), NV_LENGTH_S(of));
  };
  const Eigen::VectorXd found = factors_of(solver).lu.solve(view(right));
  view(solution) = found;
  return success;
} catch (const std::bad_alloc&) {
  return fatal_failure;
}

}  // namespace

SUNLinearSolver make_sparse_solver(SUNContext context) {
  SUNLinearSolver solver = SUNLinSolNewEmpty(context);
  if (solver == nullptr) return nullptr;
  solver->content = new SparseFactors;
  solver->ops->gettype = [](SUNLinearSolver) { return SUNLINEARSOLVER_DIRECT; };
  solver->ops->setup = factorise;
  solver->ops->solve = substitute;
  solver->ops->free = [](SUNLinearSolver own) {
    delete &factors_of(own);
    SUNLinSolFreeEmpty(own);
    return success;
  };
  return solver;
}

}  // namespace fieldcast::twin
