#include "fem/solid/elements/structural_element.hpp"

#include <utility>

namespace fieldcast::fem {

Eigen::VectorXd StructuralElement::lumped_masses() const {
  Eigen::VectorXd masses = values_.shapes().transpose().lazyProduct(point_masses());
  if (cell().element.order == 2) masses.head<2>().array() += std::exchange(masses[2], 0) / 2;
  return masses;
}

Eigen::RowVectorXd StructuralElement::lumping_error(const Vectors& fields) const {
  Eigen::RowVectorXd difference = Eigen::RowVectorXd::Zero(fields.cols());
  const Eigen::VectorXd spread = point_masses(), lumped = lumped_masses();
  for (int q = 0; q < values_.size(); ++q) {
    Eigen::Matrix3Xd motion = Eigen::Matrix3Xd::Zero(3, fields.cols());
    for (const auto& [slot, weight] : solid_.layout().displacement_on(cell(), values_.shapes(q)))
      motion += weight.lazyProduct(fields.middleRows<3>(3 * slot));
    difference += spread[q] * motion.colwise().squaredNorm();
  }
  for (int a = 0; const int node : cell().nodes)
    difference -= lumped[a++] * fields.middleRows<3>(3 * node).colwise().squaredNorm();
  return difference;
}

const RowMatrix& StructuralElement::mass() {
  if (is_lumped()) return mass_ = lumped_masses().asDiagonal();
  weighted_shapes_ = point_masses().asDiagonal() * values_.shapes();
  inner_products(values_.shapes(), weighted_shapes_, mass_);
  return mass_;
}

void StructuralElement::add_weights(Vectors& weights) const {
  const Eigen::VectorXd masses = point_masses();
  for (int a = 0; const int node : cell().nodes)
    weights.middleRows<3>(3 * node).diagonal().array() += values_.shapes().col(a++).dot(masses);
}

void StructuralElement::add_centrifugal_forces(Vectors& forces) const {
  const Eigen::VectorXd masses = point_masses();
  for (int q = 0; q < values_.size(); ++q) {
    const Point force =
        masses[q] * solid_.structure.spin->acceleration(solid_.inputs, values_.position(q));
    for (int a = 0; const int node : cell().nodes)
      forces.block<3, 1>(3 * node, 0) += values_.shapes(q)[a++] * force;
  }
}

void StructuralElement::add_spin_stiffness(Eigen::MatrixXd& matrix) {
  const Eigen::Matrix3d gradient = solid_.structure.spin->gradient(solid_.inputs);
  const RowMatrix& masses = mass();
  for (int a = 0; a < masses.rows(); ++a)
    for (int b = 0; b < masses.rows(); ++b)
      matrix.block<3, 3>(3 * a, 3 * b) -= masses(a, b) * gradient;
}

Eigen::MatrixXd StructuralElement::initial_stress_matrix(
    std::span<const Eigen::Matrix3d> stresses) {
  const int count = cell().element.size();
  const View stacked = RowMatrix::Map(values_.gradients().data(), 3 * values_.size(), count);
  RowMatrix weighted(stacked.rows(), count);
  for (int q = 0; q < values_.size(); ++q)
    weighted.middleRows<3>(3 * q) =
        (values_.weight(q) * stresses[q]).lazyProduct(stacked.middleRows<3>(3 * q));
  RowMatrix scalars;
  inner_products(stacked, weighted, scalars);
  const auto size = 3 * std::ssize(slots());
  Eigen::MatrixXd result = Eigen::MatrixXd::Zero(size, size);
  for (int i = 0; i < 3; ++i) result(Eigen::seqN(i, count, 3), Eigen::seqN(i, count, 3)) = scalars;
  return result;
}

}  // namespace fieldcast::fem
