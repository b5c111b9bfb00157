#include "fem/algebra/solver.hpp"

#include <unistd.h>

#include "fem/algebra/petsc_view.hpp"

namespace fieldcast::fem {
namespace {

using Method = SolverOptions::Method;

double tune2(const char* name, double value) { return getenv(name) ? atof(getenv(name)) : value; }
constexpr int multigrid_patience = 80;
constexpr int most_iterations = 3000;

/// One component for each free motion, chosen so that together they stop all of them best.
std::vector<int> choose_pins(Eigen::MatrixXd motions) {
  std::vector<int> pins(motions.cols());
  for (int& pin : pins) {
    motions.rowwise().squaredNorm().maxCoeff(&pin);
    const Eigen::VectorXd stopped = motions.row(pin).normalized();
    motions -= (motions * stopped) * stopped.transpose();
  }
  return pins;
}

/// The memory of all the computers that the ranks run on.
double total_memory(const Partition& partition) {
  MPI_Comm computer = MPI_COMM_NULL;
  MPI_Comm_split_type(partition.comm(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &computer);
  int sharing = 1;
  MPI_Comm_size(computer, &sharing);
  MPI_Comm_free(&computer);
  return partition.sum(static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) /
                       sharing);
}

}  // namespace

Solver::Solver(const Operator& matrix, const CoarseSpace& space,
               const Eigen::MatrixXd& free_motions, SolverOptions options, int solves)
    : matrix_(matrix),
      space_(space),
      options_(std::move(options)),
      solves_(solves),
      coarse_partition_(matrix.partition().of_subset(space.nodes)),
      coarse_pins_(choose_pins(space.rigid_motions * free_motions)) {
  check(PetscOptionsInsertString(nullptr, options_.petsc_options.c_str()));
  // A thin body has a small factor, and bends in ways that linear cells cannot follow. For the
  // rest, the cost of a factor grows with the square of their size, and that of multigrid in step.
  const bool cheap = space.thin || matrix.partition().count() < 3000 + 100 * solves;
  if (options_.method == Method::direct ||
      (options_.method == Method::automatic && cheap && factor_fits()))
    use_direct();
  else if (!linear())
    fine_ = two_level(matrix, space.prolongation, coarse_partition_, coarse_inverse());
}

bool Solver::factor_fits() {
  if (!elimination_) elimination_.emplace(space_);
  return elimination_->factor_bytes < 0.4 * total_memory(matrix_.partition());
}

void Solver::use_direct() {
  fine_.reset();
  coarse_.reset();
  direct_ = true;
  std::vector<int> pins;
  for (const int pin : coarse_pins_) pins.push_back(3 * space_.nodes[pin / 3] + pin % 3);
  const Grounded grounded{matrix_.rows(), matrix_.partition(), pins};
  auto& inverse = linear() ? coarse_ : fine_;
  if (matrix_.partition().ranks() > 1 || !options_.petsc_options.empty()) {
    inverse = distributed_cholesky(grounded);
    return;
  }
  if (!elimination_) elimination_.emplace(space_);
  inverse = cholesky(grounded, elimination_->order);
}

Inverse& Solver::coarse_inverse() {
  if (coarse_) return *coarse_;
  const BlockMatrix rows = project(matrix_, space_, coarse_partition_);
  const Grounded grounded{rows, coarse_partition_, coarse_pins_};
  const bool factorise =
      direct_ ||
      (!linear() && (space_.thin || space_.size() < tune2("COARSE", 6000) * std::min(solves_, 10)));
  if (!factorise)
    coarse_ = algebraic_multigrid(grounded, coarse_partition_.share_of(space_.rigid_motions));
  else if (coarse_partition_.ranks() > 1 || !options_.petsc_options.empty())
    coarse_ = distributed_cholesky(grounded);
  else
    coarse_ = cholesky(grounded, nested_dissection(rows.pattern));
  return *coarse_;
}

bool Solver::persist(int iterations) {
  if (iterations >= most_iterations || (direct_ && iterations >= 4 * multigrid_patience))
    throw WorkError(
        "the solver did not converge in {} iterations. Improve the mesh's worst cells, "
        "or raise solver.tolerance.",
        iterations);
  if (iterations != multigrid_patience || direct_ || options_.method != Method::automatic ||
      !factor_fits())
    return false;
  use_direct();
  return true;
}

Vectors Solver::solve(const Vectors& load) {
  const auto& partition = matrix_.partition();
  const LinearMap multiply = [&](const Vectors& x, Vectors& y) { matrix_.multiply(x, y); };
  const LinearMap precondition = [&](const Vectors& x, Vectors& y) { apply(x, y); };
  OwnedKsp krylov;
  PC preconditioner = nullptr;
  check(KSPCreate(partition.comm(), krylov.out()));
  check(KSPSetOperators(krylov, as_mat(partition, multiply), as_mat(partition, precondition)));
  check(KSPSetType(krylov, KSPCG));
  check(KSPSetNormType(krylov, KSP_NORM_NATURAL));
  check(KSPSetOptionsPrefix(krylov, "outer_"));
  check(KSPGetPC(krylov, &preconditioner));
  check(PCSetType(preconditioner, PCMAT));

  // Unit size keeps the single-precision smoother in range.
  const double size = std::sqrt(partition.sum(load.squaredNorm()));
  Vectors displacement = Vectors::Zero(load.rows(), 1);
  if (size == 0) return displacement;
  const Vectors unit_load = load / size;
  for (int iterations = 0;;) {
    check(KSPSetTolerances(krylov, options_.tolerance, 0, PETSC_DEFAULT,
                           iterations == 0 ? multigrid_patience : most_iterations));
    check(KSPSetFromOptions(krylov));
    check(KSPSolve(krylov, as_vec(partition.comm(), unit_load),
                   as_vec(partition.comm(), displacement)));
    KSPConvergedReason reason{};
    check(KSPGetConvergedReason(krylov, &reason));
    if (reason > 0) return displacement * size;
    if (reason == KSP_DIVERGED_INDEFINITE_MAT) throw NotPositiveDefinite();
    iterations = iterations == 0 ? multigrid_patience : most_iterations;
    persist(iterations);
  }
}

}  // namespace fieldcast::fem
