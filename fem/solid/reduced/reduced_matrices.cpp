#include "fem/solid/reduced/reduced_matrices.hpp"

#include <Eigen/Cholesky>

#include "fem/algebra/inverse.hpp"
#include "fem/algebra/spectrum.hpp"

namespace fieldcast::fem {

using Eigen::MatrixXd;

ElasticMass without_rigid_motion(const MatrixXd& mass, int rigid) {
  const auto size = mass.rows() - rigid;
  const MatrixXd coupling = mass.topRightCorner(rigid, size);
  const MatrixXd recoil = -MatrixXd(mass.topLeftCorner(rigid, rigid)).llt().solve(coupling);
  return {mass.bottomRightCorner(size, size) + coupling.transpose() * recoil, recoil};
}

ReducedModes reduced_modes(const ReducedMatrices& reduced, int rigid, int count) {
  auto [mass, recoil] = without_rigid_motion(reduced.mass, rigid);
  const auto size = mass.rows();
  const Eigen::LLT<MatrixXd> stiffness(reduced.stiffness.bottomRightCorner(size, size));
  if (stiffness.info() != Eigen::Success) throw NotPositiveDefinite();
  stiffness.matrixL().solveInPlace(mass);
  mass.transposeInPlace();
  stiffness.matrixL().solveInPlace(mass);
  const auto flexibility = spectrum_of(mass);

  const auto found = std::min<Eigen::Index>(count, (flexibility.values.array() > 0).count());
  ReducedModes modes{flexibility.values.tail(found).reverse().cwiseInverse(),
                     MatrixXd(rigid + size, found)};
  MatrixXd elastic = flexibility.vectors.rightCols(found).rowwise().reverse();
  stiffness.matrixU().solveInPlace(elastic);
  modes.shapes.topRows(rigid) = recoil * elastic;
  modes.shapes.bottomRows(size) = elastic;
  const MatrixXd residuals = reduced.probed_stiffness * modes.shapes -
                             reduced.probed_mass * modes.shapes * modes.eigenvalues.asDiagonal();
  modes.errors = residuals.cwiseAbs2().colwise().mean();
  modes.shapes *= modes.eigenvalues.cwiseSqrt().asDiagonal();
  return modes;
}

ModeCorrelation compare(const ReducedMatrices& reduced, int rigid, const ReducedModes& reference,
                        const ReducedModes& modes) {
  const auto known = reference.shapes.rows();
  const Eigen::MatrixXd momenta = reduced.mass.leftCols(known) * reference.shapes;
  const Eigen::MatrixXd coupling = momenta.topRows(rigid);
  const Eigen::MatrixXd rigid_mass = reduced.mass.topLeftCorner(rigid, rigid);
  return {reference.eigenvalues, modes.eigenvalues,
          reference.shapes.transpose() * momenta.topRows(known) -
              coupling.transpose() * rigid_mass.llt().solve(coupling),
          momenta.transpose() * modes.shapes};
}

}  // namespace fieldcast::fem
