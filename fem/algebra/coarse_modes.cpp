#include <slepceps.h>

#include <Eigen/Cholesky>

#include "fem/algebra/dense.hpp"
#include "fem/algebra/eigensolver.hpp"
#include "fem/algebra/petsc_view.hpp"

namespace fieldcast::fem {
namespace {

/// The square root of the lumped mass of each coarse DOF, up to a common factor.
Eigen::VectorXd root_of_lumped_mass(const Solver& solver, const Mass& mass) {
  BlockMatrix shares =
      solver.space()
          .prolongation.transposed(solver.space().size())
          .slice(solver.coarse_partition().first(), solver.coarse_partition().last());
  for (auto& block : shares.blocks) block = block.cwiseAbs();
  Vectors lumped;
  Operator(std::move(shares), solver.matrix().partition()).multiply(mass.diagonal(), lumped);
  return lumped.cwiseSqrt();
}

}  // namespace

Vectors coarse_modes(Solver& solver, const Mass& mass, const Eigen::MatrixXd& free_motions,
                     int count) {
  const auto& coarse = solver.coarse_partition();
  const auto& fine = solver.matrix().partition();
  // Linear cells find only the lower, beam-like modes of a thin body.
  if (solver.space().thin) count = (count + 1) / 2;
  if (coarse.count() < 4 * count) return {3 * fine.owned(), 0};

  // With R = √M, the lowest modes are the dominant eigenvectors of the symmetric R K⁻¹ R.
  const Eigen::VectorXd root = root_of_lumped_mass(solver, mass);
  const Vectors rigid = root.asDiagonal() * (solver.space().rigid_motions * free_motions);
  const Eigen::LDLT<Eigen::MatrixXd> rigid_mass(inner_products(rigid, rigid, coarse));
  const auto elastic = [&](const Vectors& x) -> Vectors {
    if (rigid.cols() == 0) return x;
    return x - rigid * rigid_mass.solve(inner_products(rigid, x, coarse));
  };
  auto& inverse = solver.coarse_inverse();
  const LinearMap flexibility = [&](const Vectors& x, Vectors& y) {
    inverse.apply(root.asDiagonal() * elastic(x), y);
    y = elastic(root.asDiagonal() * y);
  };

  Owned<EPS, EPSDestroy> eigensolver;
  Vectors column = coarse.noise(1);
  const auto view = as_vec(coarse.comm(), column);
  Vec start = view;
  check(EPSCreate(coarse.comm(), eigensolver.out()));
  check(EPSSetOperators(eigensolver, as_mat(coarse, flexibility), nullptr));
  check(EPSSetProblemType(eigensolver, EPS_HEP));
  check(EPSSetDimensions(eigensolver, count, 2 * count + 4, PETSC_DEFAULT));
  check(EPSSetTolerances(eigensolver, 1e-2, 10));
  check(EPSSetInitialSpace(eigensolver, 1, &start));
  check(EPSSetFromOptions(eigensolver));
  check(EPSSolve(eigensolver));

  PetscInt found = 0;
  check(EPSGetConverged(eigensolver, &found));
  Vectors shapes(column.rows(), std::min<PetscInt>(found, count));
  const Eigen::VectorXd unroot = (root.array() > 0).select(root.cwiseInverse(), 0);
  for (int j = 0; j < shapes.cols(); ++j) {
    check(EPSGetEigenvector(eigensolver, j, view, nullptr));
    if (shapes.rows() > 0) shapes.col(j) = unroot.asDiagonal() * column;
  }
  Vectors prolonged;
  Operator(solver.space().prolongation.slice(fine.first(), fine.last()), coarse)
      .multiply(shapes, prolonged);
  return prolonged;
}

}  // namespace fieldcast::fem
