#include "fem/heat/linear_solver.hpp"

namespace fieldcast::fem::heat {
namespace {

/// Walls and rods factorise with little fill, and multigrid does badly on their flat cells.
bool factorises_cheaply(const Mesh& mesh, int bulky_limit) {
  const bool thin = 2 * std::ssize(distinct(mesh.surface.all_nodes())) > mesh.node_count();
  return mesh.node_count() <= (thin ? 400'000 : bulky_limit);
}

void set_default(const char* name, const char* value) {
  PetscBool given = PETSC_FALSE;
  check(PetscOptionsHasName(nullptr, nullptr, name, &given));
  if (given == PETSC_FALSE) check(PetscOptionsSetValue(nullptr, name, value));
}

}  // namespace

LinearSolver::LinearSolver(const Body& body, std::vector<int> rows, std::vector<int> columns,
                           Options options)
    : partition_(body.partition), options_(options) {
  const int owned = partition_.owned();
  check(MatCreate(partition_.comm(), matrix_.out()));
  check(MatSetSizes(matrix_, owned, owned, partition_.total(), partition_.total()));
  check(MatSetType(matrix_, MATAIJ));
  check(MatSetPreallocationCOO(matrix_, std::ssize(rows), rows.data(), columns.data()));
  if (options.symmetric) {
    check(MatSetOption(matrix_, MAT_SPD, PETSC_TRUE));
    check(MatSetOption(matrix_, MAT_SPD_ETERNAL, PETSC_TRUE));
  }
  check(MatCreateVecs(matrix_, solution_.out(), right_.out()));
  fallback_ = factorises_cheaply(*body.mesh, options.many_solves ? 50'000 : 15'000)
                  ? Method::direct
                  : Method::multigrid;
  use(partition_.total() <= 3000 ? Method::direct : Method::incomplete);
}

void LinearSolver::use(Method method) {
  method_ = method;
  built_ = false;
  ksp_ = {};
  check(KSPCreate(partition_.comm(), ksp_.out()));
  check(KSPSetOptionsPrefix(ksp_, "heat_"));
  check(KSPSetOperators(ksp_, matrix_, matrix_));
  check(KSPSetType(ksp_, options_.symmetric ? KSPCG : KSPGMRES));
  PC pc = nullptr;
  check(KSPGetPC(ksp_, &pc));
  if (method == Method::incomplete) {
    check(PCSetType(pc, PCBJACOBI));
    set_default("-heat_sub_pc_type", "ilu");
  } else if (method == Method::multigrid) {
    check(PCSetType(pc, PCHYPRE));
    set_default("-heat_pc_hypre_boomeramg_strong_threshold", "0.5");
    set_default("-heat_pc_hypre_boomeramg_coarsen_type", "HMIS");
    set_default("-heat_pc_hypre_boomeramg_interp_type", "ext+i");
    set_default("-heat_pc_hypre_boomeramg_P_max", "4");
    set_default("-heat_pc_hypre_boomeramg_no_CF", "true");
  } else {
    const bool sequential_cholesky = options_.symmetric && partition_.alone();
    check(PCSetType(pc, options_.symmetric ? PCCHOLESKY : PCLU));
    check(PCFactorSetMatSolverType(pc, partition_.alone() && partition_.total() <= 3000
                                           ? MATSOLVERPETSC
                                       : sequential_cholesky ? MATSOLVERCHOLMOD
                                                             : MATSOLVERMUMPS));
    if (partition_.alone() && partition_.total() <= 3000)
      check(PCFactorSetMatOrderingType(pc, MATORDERINGND));
  }
  check(KSPSetFromOptions(ksp_));
}

void LinearSolver::set_values(std::span<const double> values) {
  check(MatSetValuesCOO(matrix_, values.data(), INSERT_VALUES));
  stale_ = true;
}

int LinearSolver::patience() const {
  if (method_ == Method::direct) return 20;
  if (method_ == Method::multigrid) return 300;
  return options_.many_solves && fallback_ == Method::direct ? 50 : 120;
}

void LinearSolver::solve(std::span<double> values, double tolerance) {
  double* array = nullptr;
  check(VecGetArrayWrite(right_, &array));
  std::ranges::copy(values, array);
  check(VecRestoreArrayWrite(right_, &array));

  constexpr std::array rebuild_costs{8, 15, 15};  // In iterations, for each method.
  bool rebuild = !built_ || (stale_ && wasted_ > rebuild_costs[static_cast<int>(method_)]);
  for (;; rebuild = true) {
    check(KSPSetReusePreconditioner(ksp_, rebuild ? PETSC_FALSE : PETSC_TRUE));
    check(KSPSetTolerances(ksp_, tolerance, 1e-200, PETSC_DEFAULT, patience()));
    check(KSPSolve(ksp_, right_, solution_));
    KSPConvergedReason reason{};
    int iterations = 0;
    check(KSPGetConvergedReason(ksp_, &reason));
    check(KSPGetIterationNumber(ksp_, &iterations));
    const double digits = -std::log10(tolerance);
    if (rebuild) {
      built_ = true;
      stale_ = false;
      wasted_ = 0;
      fresh_pace_ = iterations / digits;
    }
    if (stale_) wasted_ += std::max(0.0, iterations - std::ceil(fresh_pace_ * digits));
    if (reason > 0) break;
    if (stale_) continue;
    if (method_ == Method::direct) {
      built_ = false;
      throw WorkError("the heat equations are singular. Check that heat can leave every part.");
    }
    use(method_ == Method::incomplete ? fallback_ : Method::direct);
  }

  const double* solved = nullptr;
  check(VecGetArrayRead(solution_, &solved));
  std::copy_n(solved, values.size(), values.begin());
  check(VecRestoreArrayRead(solution_, &solved));
}

}  // namespace fieldcast::fem::heat
