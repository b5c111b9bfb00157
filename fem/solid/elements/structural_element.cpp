#include "fem/solid/elements/structural_element.hpp"

#include "fem/solid/elements/solid_element.hpp"

namespace fieldcast::fem {

void StructuralElement::move_to(int cell) {
  index_ = cell;
  solid_.map(cell, values_);
  gradients_ = &values_.gradients();
  modulus_ = solid_.at_points(material().youngs_modulus, values_);
}

Eigen::VectorXd StructuralElement::thermal_strains() const {
  return solid_.at_points(*solid_.temperature, values_)
      .cwiseProduct(solid_.at_points(*material().thermal_expansion, values_));
}

const RowMatrix& StructuralElement::mass() {
  const auto density = solid_.at_points(*material().density, values_);
  weighted_shapes_ = values_.weights().cwiseProduct(density).asDiagonal() * values_.shapes();
  inner_products(values_.shapes(), weighted_shapes_, mass_);
  return mass_;
}

std::vector<Eigen::Matrix3d> StructuralElement::stress_tensors(const Vectors& displacements) const {
  thread_local RowMatrix rows;
  stresses(displacements, 1, rows);
  std::vector<Eigen::Matrix3d> result(values_.size());
  for (int q = 0; q < values_.size(); ++q)
    for (int i = 0; i < 3; ++i)
      for (int j = 0; j < 3; ++j) result[q](i, j) = rows(q, stress_index[i][j]);
  return result;
}

void StructuralElement::add_forces(std::span<const Eigen::Matrix3d> stresses,
                                   Vectors& forces) const {
  const auto nodes = cell().nodes;
  RowMatrix sum = RowMatrix::Zero(3, std::ssize(nodes));
  for (int q = 0; q < values_.size(); ++q)
    sum += Eigen::Matrix3d(values_.weight(q) * stresses[q]).lazyProduct(gradients(q));
  for (int a = 0; a < sum.cols(); ++a) forces.block<3, 1>(3 * nodes[a], 0) += sum.col(a);
}

RowMatrix StructuralElement::stress_stiffness(std::span<const Eigen::Matrix3d> stresses) const {
  const View stacked =
      RowMatrix::Map(gradients_->data(), 3 * values_.size(), cell().element.size());
  RowMatrix weighted(stacked.rows(), stacked.cols());
  for (int q = 0; q < values_.size(); ++q)
    weighted.middleRows<3>(3 * q) = (values_.weight(q) * stresses[q]).lazyProduct(gradients(q));
  RowMatrix result;
  inner_products(stacked, weighted, result);
  return result;
}

Elements::Elements(const Solid& solid, const Material* stand_in)
    : solid_(solid), continuum_(std::make_unique<SolidElement>(solid, stand_in)) {
  for (const auto& entry : solid.structure.members)
    members_.push_back(entry.set->make_element(solid, stand_in));
}

StructuralElement& Elements::at(int cell) {
  if (cell >= solid_.mesh.solid_count) return member_at(cell);
  continuum_->move_to(cell);
  return *continuum_;
}

MemberElement& Elements::member_at(int cell) {
  auto& element = *members_[solid_.set_of_member[cell - solid_.mesh.solid_count]];
  element.move_to(cell);
  return element;
}

}  // namespace fieldcast::fem
