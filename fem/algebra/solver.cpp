#include "fem/algebra/solver.hpp"

#include <unistd.h>

#include <utility>

#include "fem/algebra/multigrid.hpp"
#include "fem/algebra/petsc_inverse.hpp"
#include "fem/algebra/petsc_view.hpp"

namespace fieldcast::fem {
namespace {

using Method = SolverOptions::Method;

/// A typical multigrid solve takes `usual_iterations`. For each block of the matrix, it takes as
/// long as `usual_operations` floating-point operations of a factorisation.
constexpr int usual_iterations = 25;
constexpr double usual_operations = 25e3;
constexpr double most_effort = 200;

/// The memory of all the computers that the ranks run on.
double total_memory(const Partition& partition) {
  MPI_Comm computer = MPI_COMM_NULL;
  MPI_Comm_split_type(partition.comm(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &computer);
  int local_ranks = 1;
  MPI_Comm_size(computer, &local_ranks);
  MPI_Comm_free(&computer);
  return partition.sum(static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) /
                       local_ranks);
}

/// Measures the residual afresh, because a user's options can make PETSc call anything converged.
void require_converged(const Partition& partition, const LinearMap& multiply,
                       const LinearMap& precondition, const Vectors& load,
                       const Vectors& displacement, double tolerance) {
  const auto energy = [&](const Vectors& forces) {
    Vectors response;
    precondition(forces, response);
    return std::abs(partition.sum(forces.cwiseProduct(response).sum()));
  };
  Vectors product;
  multiply(displacement, product);
  const double error = std::sqrt(energy(load - product) / energy(load));
  if (!(error <= std::max(2 * tolerance, 1e-3)))
    throw WorkError(
        "solver.petsc_options stop the solver at a relative residual of {:.2g}. "
        "Remove those that loosen it, and use solver.tolerance.",
        error);
}

}  // namespace

Solver::Solver(const Operator& matrix, const CoarseSpace& space,
               const Eigen::MatrixXd& free_motions, SolverOptions options, int repeats,
               double most_exact)
    : matrix_(matrix),
      space_(space),
      options_(std::move(options)),
      coarse_partition_(matrix.partition().of_subset(space.nodes)),
      free_motions_(6, free_motions.cols() + matrix.low_rank().restrained.cols()),
      most_exact_(most_exact) {
  free_motions_.leftCols(free_motions.cols()) = free_motions;
  free_motions_.rightCols(matrix.low_rank().restrained.cols()) = matrix.low_rank().restrained;
  coarse_pins_ = choose_pins(space.rigid_motions * free_motions_, coarse_partition_);
  check(PetscOptionsInsertString(nullptr, options_.petsc_options.c_str()));
  // Multigrid is slow on a thin body, which bends in ways that linear cells cannot follow. On a
  // large, bulky one it always wins, so there the factor's cost is not worth finding.
  const double expected_effort = repeats * (space.thin ? 3 : 1);
  const bool in_doubt = expected_effort > 1 || matrix.partition().count() < 15'000;
  if (options_.method == Method::direct || (space.bending && linear()) ||
      (in_doubt && direct_effort() < expected_effort))
    use_direct();
  else if (!linear())
    use_two_levels();
}

void Solver::use_two_levels() {
  const auto& up = space_.prolongation;
  if (!options_.petsc) {
    fine_ = two_level(Smoother(matrix_, 2), up, coarse_partition_, coarse_inverse());
    return;
  }
  const BlockMatrix coarse = project(matrix_, up, coarse_partition_);
  fine_ = petsc_two_level({matrix_.rows(), matrix_.partition()}, up,
                          {coarse, coarse_partition_, coarse_pins_}, space_.rigid_motions);
}

void Solver::apply(const Vectors& loads, Vectors& result) {
  if (!whole_ && !matrix_.low_rank().terms.empty())
    whole_ = with_low_rank(inverse(), factorised(), matrix_);
  (whole_ ? *whole_ : inverse()).apply(loads, result);
}

double Solver::direct_effort() {
  constexpr double never = std::numeric_limits<double>::infinity();
  if (direct_ || options_.method == Method::multigrid) return never;
  if (!elimination_) elimination_.emplace(space_);
  const auto& partition = matrix_.partition();
  const auto [entries, operations] = elimination_->cost;
  if (entries * sizeof(double) > total_memory(partition) / 2) return never;
  return operations / usual_operations /
         partition.sum(static_cast<double>(matrix_.rows().blocks.size()));
}

void Solver::use_direct() {
  whole_.reset();
  fine_.reset();
  coarse_.reset();
  direct_ = true;
  std::vector<int> pins;
  for (const int pin : coarse_pins_) pins.push_back(3 * space_.nodes[pin / 3] + pin % 3);
  const ConstrainedMatrix constrained{matrix_.rows(), matrix_.partition(), pins};
  auto& inverse = linear() ? coarse_ : fine_;
  if (!matrix_.partition().alone() || options_.petsc) {
    inverse = petsc_cholesky(constrained);
    return;
  }
  if (!elimination_) elimination_.emplace(space_);
  rounded_ = elimination_->cost.entries > most_exact_ && matrix_.low_rank().terms.empty();
  inverse =
      cholesky(constrained, elimination_->order, rounded_ ? Storage::rounded : Storage::exact);
}

Inverse& Solver::coarse_inverse() {
  if (coarse_) return *coarse_;
  BlockMatrix rows = project(matrix_, space_.prolongation, coarse_partition_);
  const ConstrainedMatrix constrained{rows, coarse_partition_, coarse_pins_};
  if (options_.petsc)
    coarse_ = direct_ || space_.bending ? petsc_cholesky(constrained)
                                        : petsc_multigrid(constrained, space_.rigid_motions);
  else if (direct_ || space_.bending || (space_.thin && !linear() && space_.size() < 100'000))
    coarse_ = coarse_cholesky(constrained);
  else
    coarse_ = aggregation_multigrid(std::move(rows), coarse_partition_, space_.rigid_motions,
                                    free_motions_);
  return *coarse_;
}

void Solver::check_progress(double effort) {
  if (effort >= 2 && direct_effort() <= effort) return use_direct();
  if (effort > most_effort)
    throw WorkError("the solver did not converge. {}, or raise solver.tolerance.",
                    options_.method == Method::multigrid ? "Set solver.method = \"direct\""
                                                         : "Improve the mesh's worst cells");
}

/// A cycle on many vectors costs little more than on one, so all columns take their conjugate
/// gradient steps together. Any that has not converged is passed to solve(), which may factorise.
Vectors Solver::solve_each(const Vectors& loads, double tolerance) {
  Vectors result = Vectors::Zero(loads.rows(), loads.cols());
  if (exact()) {
    apply(loads, result);
    return result;
  }
  const auto products = [&](const Vectors& a, const Vectors& b) -> Eigen::ArrayXd {
    return matrix_.partition()
        .sum(Eigen::RowVectorXd(a.cwiseProduct(b).colwise().sum()))
        .transpose();
  };
  const auto ratios = [](const Eigen::ArrayXd& a, const Eigen::ArrayXd& b) -> Eigen::VectorXd {
    return (b > 0).select(a / b, 0);
  };
  // Normalising the loads keeps the single-precision smoother in range.
  const Eigen::ArrayXd sizes = products(loads, loads).sqrt();
  Vectors residuals = loads * ratios(Eigen::ArrayXd::Ones(sizes.size()), sizes).asDiagonal();
  Vectors directions;
  Vectors work;
  apply(residuals, directions);
  Eigen::ArrayXd energies = products(residuals, directions);
  const Eigen::ArrayXd enough = tolerance * tolerance * energies;
  for (int step = 0; step < usual_iterations && (energies > enough).any(); ++step) {
    matrix_.multiply(directions, work);
    const Eigen::VectorXd lengths =
        (energies > enough).select(ratios(energies, products(directions, work)), 0);
    result += directions * lengths.asDiagonal();
    residuals -= work * lengths.asDiagonal();
    apply(residuals, work);
    const Eigen::ArrayXd before = std::exchange(energies, products(residuals, work));
    directions = work + directions * ratios(energies, before).asDiagonal();
  }
  result *= sizes.matrix().asDiagonal();
  for (Eigen::Index j = 0; j < loads.cols(); ++j)
    if (!(std::abs(energies[j]) <= enough[j]))
      result.col(j) = solve(loads.col(j), {.tolerance = tolerance});
  return result;
}

Vectors Solver::solve(const Vectors& load, const Variation& variation) {
  const auto& partition = matrix_.partition();
  LinearMap multiply = [&](const Vectors& x, Vectors& y) { matrix_.multiply(x, y); };
  if (variation.matrix) multiply = variation.matrix;
  const double tolerance = variation.tolerance > 0 ? variation.tolerance : options_.tolerance;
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

  // Normalising the loads keeps the single-precision smoother in range.
  const double size = std::sqrt(partition.sum(load.squaredNorm()));
  Vectors displacement = Vectors::Zero(load.rows(), 1);
  if (size == 0) return displacement;
  const Vectors unit_load = load / size;
  if (variation.guess.cols() > 0) {
    displacement = variation.guess / size;
    check(KSPSetInitialGuessNonzero(krylov, PETSC_TRUE));
  }
  for (int effort = 2;; effort *= 2) {
    check(KSPSetTolerances(krylov, tolerance, 0, PETSC_DEFAULT, effort * usual_iterations));
    check(KSPSetFromOptions(krylov));
    check(KSPSolve(krylov, as_vec(partition.comm(), unit_load),
                   as_vec(partition.comm(), displacement)));
    KSPConvergedReason reason{};
    check(KSPGetConvergedReason(krylov, &reason));
    if (reason > 0) break;
    if (reason == KSP_DIVERGED_INDEFINITE_MAT) throw NotPositiveDefinite();
    check_progress(2 * effort);
    check(KSPSetInitialGuessNonzero(krylov, reason == KSP_DIVERGED_ITS ? PETSC_TRUE : PETSC_FALSE));
  }
  if (!options_.petsc_options.empty())
    require_converged(partition, multiply, precondition, unit_load, displacement, tolerance);
  return displacement * size;
}

}  // namespace fieldcast::fem
