#include "fem/heat/linear_solver.hpp"

#include <sstream>

#include "fem/algebra/petsc_inverse.hpp"
#include "fem/heat/petsc_calls.hpp"

namespace fieldcast::fem::heat {
namespace {

/// Walls and rods factorise with little fill, and multigrid does badly on their flat cells.
bool factorises_cheaply(const Mesh& mesh, int bulky_limit) {
  const bool thin = 2 * std::ssize(distinct(mesh.surface.all_nodes())) > mesh.node_count();
  return mesh.node_count() <= (thin ? 400'000 : bulky_limit);
}

constexpr const char* default_options =
    "-heat_sub_pc_type ilu -heat_ksp_guess_pod_size 12 -heat_pc_hypre_boomeramg_strong_threshold "
    "0.5 "
    "-heat_pc_hypre_boomeramg_coarsen_type HMIS -heat_pc_hypre_boomeramg_interp_type ext+i "
    "-heat_pc_hypre_boomeramg_P_max 4 -heat_pc_hypre_boomeramg_no_CF ";

}  // namespace

LinearSolver::LinearSolver(const MeshedBody& body, std::vector<PetscInt> rows,
                           std::vector<PetscInt> columns, Options options)
    : subdomain_(body.subdomain), options_(std::move(options)) {
  check(
      PetscOptionsInsertString(nullptr, (default_options + options_.solver.petsc_options).c_str()));
  const int owned = subdomain_.owned();
  check(MatCreate(subdomain_.comm(), matrix_.out()));
  check(MatSetSizes(matrix_, owned, owned, subdomain_.total(), subdomain_.total()));
  check(MatSetType(matrix_, MATAIJ));
  check(MatSetPreallocationCOO(matrix_, std::ssize(rows), rows.data(), columns.data()));
  if (options_.symmetric) {
    check(MatSetOption(matrix_, MAT_SPD, PETSC_TRUE));
    check(MatSetOption(matrix_, MAT_SPD_ETERNAL, PETSC_TRUE));
  }
  check(MatCreateVecs(matrix_, solution_.out(), right_.out()));
  fallback_ = factorises_cheaply(*body.mesh, options_.many_solves ? 50'000 : 15'000)
                  ? Method::direct
                  : Method::multigrid;
  // The nested mesh has eight times the nodes, so the study's choice may not suit it.
  using Choice = SolverOptions::Method;
  const Choice choice = body.nested ? Choice::automatic : options_.solver.method;
  use(choice == Choice::direct      ? Method::direct
      : choice == Choice::multigrid ? Method::multigrid
                                    : Method::incomplete);
}

void LinearSolver::use(Method method) {
  method_ = method;
  built_ = false;
  ksp_ = {};
  check(KSPCreate(subdomain_.comm(), ksp_.out()));
  check(KSPSetOptionsPrefix(ksp_, "heat_"));
  check(KSPSetOperators(ksp_, matrix_, matrix_));
  check(KSPSetType(ksp_, options_.symmetric ? KSPCG : KSPGMRES));
  PC pc = nullptr;
  check(KSPGetPC(ksp_, &pc));
  if (method == Method::incomplete) {
    check(PCSetType(pc, PCBJACOBI));
  } else if (method == Method::multigrid) {
    check(PCSetType(pc, PetscDefined(HAVE_HYPRE) != 0 ? PCHYPRE : PCGAMG));
  } else {
    use_factorisation(pc, options_.symmetric, subdomain_);
  }
  if (options_.many_solves && options_.symmetric && method != Method::direct) {
    // POD of the last few solutions gives a good initial guess.
    KSPGuess guess = nullptr;
    check(KSPGetGuess(ksp_, &guess));
    check(KSPGuessSetType(guess, KSPGUESSPOD));
  }
  check(KSPSetFromOptions(ksp_));
}

void LinearSolver::set_values(std::span<const double> values) {
  check(MatSetValuesCOO(matrix_, values.data(), INSERT_VALUES));
  stale_ = true;
}

int LinearSolver::iteration_limit() const {
  if (method_ == Method::direct) return 20;
  if (method_ == Method::multigrid) return 300;
  return options_.many_solves ? 250 : 120;
}

void LinearSolver::solve(std::span<double> values, double tolerance) {
  copy_to(right_, values);
  if (method_ == Method::incomplete && usual_iterations_ > (fallback_ == Method::direct ? 35 : 60))
    use(fallback_);
  constexpr std::array rebuild_costs{8, 15, 15};  // In iterations, for each method.
  bool rebuild = !built_ || (stale_ && wasted_ > rebuild_costs[static_cast<int>(method_)]);
  for (;; rebuild = true) {
    check(KSPSetReusePreconditioner(ksp_, rebuild ? PETSC_FALSE : PETSC_TRUE));
    check(KSPSetTolerances(ksp_, tolerance, 1e-200, PETSC_DEFAULT, iteration_limit()));
    check(KSPSolve(ksp_, right_, solution_));
    KSPConvergedReason reason{};
    PetscInt count = 0;
    check(KSPGetConvergedReason(ksp_, &reason));
    check(KSPGetIterationNumber(ksp_, &count));
    const auto iterations = static_cast<double>(count);
    const double digits = -std::log10(tolerance);
    usual_iterations_ += (iterations - usual_iterations_) / 12;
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
  copy_from(solution_, values);
}

void refuse_unused_options(const Description& description, const Communicator& ranks) {
  PetscInt count = 0;
  char** names = nullptr;
  char** values = nullptr;
  check(PetscOptionsLeftGet(nullptr, &count, &names, &values));
  const std::vector<std::string> unused(names, names + count);
  check(PetscOptionsLeftRestore(nullptr, &count, &names, &values));
  std::istringstream words(description.solver.petsc_options);
  for (std::string word; words >> word;) {
    const bool left = word.starts_with('-') && std::ranges::count(unused, word.substr(1)) > 0;
    if (ranks.max(left ? 0 : 1) > 0) continue;
    throw InputError(description.place,
                     "has {} in solver.petsc_options, which PETSc did not use. Check its spelling "
                     "and the prefix -heat_, and that it applies to the chosen solver.",
                     word);
  }
}

}  // namespace fieldcast::fem::heat
