#include "fem/solid/modes/vibration.hpp"

#include "fem/algebra/dense.hpp"
#include "fem/algebra/spectrum.hpp"
#include "fem/mesh/locator.hpp"
#include "fem/solid/loading.hpp"
#include "fem/solid/prescribed.hpp"

namespace fieldcast::fem {

/// A rounded stiffness matrix resists the translation of each cell, which matters where a stiff
/// body moves on soft springs. Forces from the cells' strains have no such error, so they give the
/// Rayleigh-Ritz values afresh.
Modes Vibration::modes(int count, const Vectors& guess) {
  constexpr double most_round_off = 1e-4;
  Modes modes = system_.modes(count, guess);
  if (solid_.structure.loaded()) return modes;
  const auto& partition = solid_.partition;
  const auto& rows = system_.matrices().stiffness().rows();
  Eigen::VectorXd diagonal(3 * partition.owned());
  for (int row = 0; row < partition.owned(); ++row)
    diagonal.segment<3>(3 * row) =
        rows.blocks[rows.position(row, partition.first() + row)].diagonal();
  const Eigen::VectorXd round_off =
      std::numeric_limits<double>::epsilon() *
      partition.sum(Eigen::VectorXd(modes.shapes.cwiseAbs2().transpose().lazyProduct(diagonal)));
  if ((round_off.array() < most_round_off * modes.eigenvalues.array()).all()) return modes;

  const Vectors nodal = solid_.at_nodes(modes.shapes);
  Eigen::MatrixXd stiffness(nodal.cols(), nodal.cols());
  for (int j = 0; j < nodal.cols(); ++j) {
    const Vectors shape = nodal.col(j);
    stiffness.col(j) = nodal.transpose().lazyProduct(
        Vectors(internal_forces(solid_, shape) + ground_forces(solid_, shape)));
  }
  const auto [eigenvalues, mixtures] = spectrum_of((stiffness + stiffness.transpose()) / 2);
  if (!(eigenvalues[0] > 0)) return modes;
  return {eigenvalues, modes.shapes.lazyProduct(mixtures)};
}

Eigen::VectorXd Vibration::coriolis_shifts(const Modes& modes) const {
  const Block turn = 2 * cross_matrix(solid_.structure.spin->angular_velocity(solid_.inputs));
  Vectors turned = solid_.at_nodes(modes.shapes);
  for (int slot = 0; slot < solid_.layout().size(); ++slot)
    turned.middleRows<3>(3 * slot) = Vectors(turn.lazyProduct(turned.middleRows<3>(3 * slot)));
  Vectors forces;
  system_.matrices().mass().multiply(solid_.partition.share_of(solid_.unknowns.fit(turned)),
                                     forces);
  const Eigen::MatrixXd coupling = inner_products(modes.shapes, forces, solid_.partition);
  const Eigen::ArrayXd angular = modes.eigenvalues.cwiseSqrt();
  Eigen::VectorXd shifts(angular.size());
  for (int i = 0; i < shifts.size(); ++i) {
    const Eigen::ArrayXd gaps = (angular - angular[i]).abs() / 2;
    const Eigen::ArrayXd squares =
        coupling.col(i).array().square() * angular[i] / (angular + angular[i]) / 2;
    shifts[i] = ((gaps.square() + squares).sqrt() - gaps).sum() / (2 * std::numbers::pi);
  }
  return shifts;
}

ModeCorrelation Vibration::compare(const Modes& reference, const Modes& modes) const {
  const auto& partition = solid_.partition;
  Vectors momenta;
  system_.matrices().mass().multiply(reference.shapes, momenta);
  Eigen::MatrixXd among = inner_products(reference.shapes, momenta, partition);
  if (const Vectors& free = system_.free_motions(); free.cols() > 0) {
    // Under the new mass, the reference shapes have a rigid-body part, which is projected out.
    Vectors rigid_momenta;
    system_.matrices().mass().multiply(free, rigid_momenta);
    const Eigen::MatrixXd rigid_mass = inner_products(free, rigid_momenta, partition);
    const Eigen::MatrixXd coupling = inner_products(free, momenta, partition);
    among -= coupling.transpose() * pseudo_inverse(rigid_mass) * coupling;
  }
  return {reference.eigenvalues, modes.eigenvalues, among,
          inner_products(momenta, modes.shapes, partition)};
}

Vectors Vibration::effective_masses(const Modes& modes) const {
  const Vectors translations = system_.rigid_motions().leftCols(3);
  Vectors momenta;
  system_.matrices().mass().multiply(translations, momenta);
  const Eigen::VectorXd moving = inner_products(translations, momenta, solid_.partition).diagonal();
  const Eigen::VectorXd inverse = (moving.array() > 0).select(moving.cwiseInverse(), 0);
  return inner_products(modes.shapes, momenta, solid_.partition).cwiseAbs2() * inverse.asDiagonal();
}

Vectors carry_over(const Vectors& fields, const Mesh& from, const Mesh& to) {
  const auto old_box = bounding_box(from);
  const auto new_box = bounding_box(to);
  const Point stretch =
      (new_box.sizes().array() > 0).select(old_box.sizes().cwiseQuotient(new_box.sizes()), 0);
  const Locator locator(from);
  Vectors result = Vectors::Zero(3 * to.node_count(), fields.cols());
  for (int node = 0; node < to.node_count(); ++node) {
    const auto location =
        locator.nearest(old_box.min() + (to.points[node] - new_box.min()).cwiseProduct(stretch));
    const auto nodes = from.cells[location.cell].nodes;
    for (int a = 0; a < std::ssize(nodes); ++a)
      result.middleRows<3>(3 * node) += location.shapes[a] * fields.middleRows<3>(3 * nodes[a]);
  }
  return result;
}

}  // namespace fieldcast::fem
