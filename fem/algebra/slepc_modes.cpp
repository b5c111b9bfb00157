#include <slepceps.h>

#include <algorithm>
#include <numeric>

#include "fem/algebra/eigensolver.hpp"
#include "fem/algebra/petsc_inverse.hpp"
#include "fem/algebra/petsc_view.hpp"

namespace fieldcast::fem {
namespace {

/// Hands the columns of `vectors` to EPSSetInitialSpace or EPSSetDeflationSpace.
class VecList {
 public:
  VecList(MPI_Comm comm, const Vectors& vectors) : columns_(vectors) {
    for (int j = 0; j < columns_.cols(); ++j)
      handles_.push_back(views_.emplace_back(as_vec(comm, columns_.col(j))));
  }

  [[nodiscard]] PetscInt size() const { return static_cast<PetscInt>(handles_.size()); }
  Vec* data() { return handles_.data(); }

 private:
  Eigen::MatrixXd columns_;
  std::vector<OwnedVec> views_;
  std::vector<Vec> handles_;
};

/// The lowest `count` modes that are orthogonal to the `known` ones, from the vectors in `start`.
/// An `indefinite` mass cannot give the inner product, so the inverse eigenvalues are sought then.
Modes find_with_slepc(Solver& solver, const Mass& mass, const Vectors& known, int count,
                      const Vectors& start, double tolerance, bool indefinite) {
  const auto& partition = solver.matrix().partition();

  // SLEPc's residuals have units, so both matrices are scaled to a size of about one.
  const auto size_of = [&](const auto& matrix) {
    Vectors product;
    matrix.multiply(start, product);
    return std::sqrt(partition.sum(product.squaredNorm()) / partition.sum(start.squaredNorm()));
  };
  const double stiffness_size = size_of(solver.matrix());
  const double mass_size = size_of(mass);
  const LinearMap stiffness = [&](const Vectors& x, Vectors& y) {
    solver.matrix().multiply(x / stiffness_size, y);
  };
  const LinearMap inertia = [&](const Vectors& x, Vectors& y) { mass.multiply(x / mass_size, y); };
  const LinearMap inverse = [&](const Vectors& x, Vectors& y) {
    if (solver.direct() && !solver.exact())
      y = solver.solve(x * stiffness_size);
    else
      solver.apply(x * stiffness_size, y);
  };

  VecList initial(partition.comm(), start);
  VecList deflated(partition.comm(), known);
  Owned<EPS, EPSDestroy> eigensolver;
  check(EPSCreate(partition.comm(), eigensolver.out()));
  check(EPSSetOperators(eigensolver, as_mat(partition, indefinite ? inertia : stiffness),
                        as_mat(partition, indefinite ? stiffness : inertia)));
  check(EPSSetProblemType(eigensolver, EPS_GHEP));
  check(EPSSetDimensions(eigensolver, count, PETSC_DEFAULT, PETSC_DEFAULT));
  check(EPSSetInitialSpace(eigensolver, initial.size(), initial.data()));
  check(EPSSetDeflationSpace(eigensolver, deflated.size(), deflated.data()));
  check(EPSSetType(eigensolver, solver.direct() ? EPSKRYLOVSCHUR : EPSLOBPCG));
  check(EPSSetWhichEigenpairs(eigensolver, indefinite        ? EPS_LARGEST_REAL
                                           : solver.direct() ? EPS_TARGET_MAGNITUDE
                                                             : EPS_SMALLEST_REAL));
  // An eigenvalue's error goes with the square of the residual.
  const double residual = solver.direct() ? tolerance : std::sqrt(tolerance);
  check(EPSSetTolerances(eigensolver, residual, 2000));
  check(EPSSetPurify(eigensolver, PETSC_FALSE));  // It would bring the deflated motions back.

  ST transform = nullptr;
  KSP linear_solver = nullptr;
  PC preconditioner = nullptr;
  check(EPSGetST(eigensolver, &transform));
  check(STSetType(transform, indefinite ? STSHIFT : solver.direct() ? STSINVERT : STPRECOND));
  check(STSetMatMode(transform, ST_MATMODE_SHELL));
  check(STSetPreconditionerMat(transform, as_mat(partition, inverse)));
  check(STGetKSP(transform, &linear_solver));
  check(KSPSetType(linear_solver, KSPPREONLY));
  check(KSPGetPC(linear_solver, &preconditioner));
  check(PCSetType(preconditioner, PCMAT));
  check(EPSSetFromOptions(eigensolver));
  PetscReal chosen = 0;
  check(EPSGetTolerances(eigensolver, &chosen, nullptr));
  if (chosen > std::max(residual, 1e-3))
    throw WorkError("solver.petsc_options loosen the eigensolver too far. Use solver.tolerance.");
  check(EPSSolve(eigensolver));

  PetscInt converged = 0;
  check(EPSGetConverged(eigensolver, &converged));
  if (converged < count)
    throw WorkError(
        "SLEPc found only {} of {} modes. Set solver.method = \"direct\", or raise "
        "solver.tolerance.",
        converged, count);
  Modes modes{Eigen::VectorXd(count), Vectors(start.rows(), count)};
  Eigen::VectorXd shape(start.rows());
  for (int j = 0; j < count; ++j) {
    check(EPSGetEigenpair(eigensolver, j, &modes.eigenvalues[j], nullptr,
                          as_vec(partition.comm(), shape), nullptr));
    if (indefinite) modes.eigenvalues[j] = 1 / modes.eigenvalues[j];
    modes.shapes.col(j) = shape * std::sqrt((indefinite ? modes.eigenvalues[j] : 1) / mass_size);
  }
  modes.eigenvalues *= stiffness_size / mass_size;
  if (modes.eigenvalues.minCoeff() <= 0) throw NotPositiveDefinite();
  return modes;
}

Vectors side_by_side(const Vectors& left, const Vectors& right) {
  Vectors both(left.rows(), left.cols() + right.cols());
  both.leftCols(left.cols()) = left;
  both.rightCols(right.cols()) = right;
  return both;
}

Modes lowest_of(const Modes& some, const Modes& more, int count) {
  Eigen::VectorXd eigenvalues(some.eigenvalues.size() + more.eigenvalues.size());
  eigenvalues << some.eigenvalues, more.eigenvalues;
  std::vector<int> order(eigenvalues.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int mode) { return eigenvalues[mode]; });
  order.resize(count);
  return {eigenvalues(order), side_by_side(some.shapes, more.shapes)(Eigen::all, order)};
}

/// How many modes are missing below the highest of these, by the Sturm sequence check.
int missed_modes(const Modes& modes, const Mass& mass, int rigid) {
  // The shift stays clear of every eigenvalue, so that rounding cannot decide the count.
  constexpr double gap = 1e-4;
  auto below = static_cast<int>(modes.eigenvalues.size()) - 1;
  while (below > 0 && modes.eigenvalues[below - 1] > (1 - 2 * gap) * modes.eigenvalues[below])
    --below;
  const double shift = (1 - gap) * modes.eigenvalues[below];
  return negative_eigenvalues(mass.added_to_stiffness(-shift)) - rigid - below;
}

Modes complete_with_slepc(Solver& solver, const Mass& mass, const Vectors& rigid, int count,
                          double tolerance, const Eigen::VectorXd& is_free, bool indefinite) {
  const auto& partition = solver.matrix().partition();
  Modes modes{{}, Vectors(is_free.size(), 0)};
  // A Krylov sequence finds one vector of a repeated eigenvalue, so each round has a new start.
  const int width = solver.direct() ? 1 : std::min(count, 16);
  for (int round = 1, wanted = count; round <= count + 1; ++round) {
    const Vectors start = is_free.asDiagonal() * partition.noise(round * width).rightCols(width);
    modes = lowest_of(modes,
                      find_with_slepc(solver, mass, side_by_side(rigid, modes.shapes), wanted,
                                      start, tolerance, indefinite),
                      count);
    modes.shapes = is_free.asDiagonal() * modes.shapes;
    wanted = solver.direct()
                 ? std::min(count, missed_modes(modes, mass, static_cast<int>(rigid.cols())))
                 : 0;
    if (wanted == 0) return modes;
    if (wanted < 0) break;  // Some of the modes are spurious.
  }
  if (negative_eigenvalues(mass.added_to_stiffness(modes.eigenvalues[0] / 100)) > 0)
    throw NotPositiveDefinite();
  throw WorkError(
      "SLEPc's modes disagree with the inertia count. Improve the mesh's worst cells, or lower "
      "solver.tolerance.");
}

}  // namespace

Modes slepc_modes(Solver& solver, const Mass& mass, const Vectors& rigid, int count,
                  double tolerance) {
  const Eigen::VectorXd is_free = (mass.diagonal().array() > 0).cast<double>();
  // SLEPc's subspaces need more unknowns than this, so the built-in solver takes tiny models.
  if (solver.matrix().partition().sum(is_free.sum()) < 5 * count + 30)
    return lowest_modes(solver, mass, rigid, count, {}, tolerance);
  return complete_with_slepc(solver, mass, rigid, count, tolerance, is_free, false);
}

Modes slepc_buckling_modes(Solver& solver, const Mass& softening, int count, double tolerance) {
  Vectors forces;
  solver.matrix().multiply(solver.matrix().partition().noise(1), forces);
  return complete_with_slepc(solver, softening, Vectors(forces.rows(), 0), count, tolerance,
                             (forces.array() != 0).cast<double>(), true);
}

}  // namespace fieldcast::fem
