#include "fem/solid/elastic_cell.hpp"

#include "fem/algebra/dense.hpp"

namespace fieldcast::fem {

void ElasticCell::move_to(int cell) {
  index_ = cell;
  values_.map(this->cell(), solid_.mesh.points);
  gradients_ = &values_.gradients();
  const auto& material = solid_.material(cell);
  modulus_ = solid_.at_points(material.youngs_modulus, values_);
  // With one ratio for the cell, its stiffness is a single matrix product.
  const double poisson = solid_.at_points(material.poisson_ratio, values_).mean();
  lame_ = poisson / ((1 + poisson) * (1 - 2 * poisson));
  shear_ = 1 / (2 * (1 + poisson));
}

void ElasticCell::integrate_stiffness() {
  weighted_ = values_.weights().cwiseProduct(modulus_).asDiagonal() * *gradients_;
  inner_products(*gradients_, weighted_, products_);
}

const RowMatrix& ElasticCell::mass() {
  const auto density = solid_.at_points(*solid_.material(index_).density, values_);
  weighted_shapes_ = values_.weights().cwiseProduct(density).asDiagonal() * values_.shapes();
  inner_products(values_.shapes(), weighted_shapes_, mass_);
  return mass_;
}

std::vector<Eigen::Matrix3d> ElasticCell::stresses(const Vectors& displacements) const {
  Eigen::VectorXd swelling = Eigen::VectorXd::Zero(values_.size());
  if (const auto& temperature = solid_.structure.temperature)
    swelling =
        solid_.at_points(*temperature, values_)
            .cwiseProduct(solid_.at_points(*solid_.material(index_).thermal_expansion, values_));

  const auto nodes = cell().nodes;
  std::vector<Eigen::Matrix3d> result(values_.size());
  for (int q = 0; q < values_.size(); ++q) {
    Eigen::Matrix3d strain = -swelling[q] * Eigen::Matrix3d::Identity();
    for (int a = 0; a < std::ssize(nodes); ++a)
      strain += displacements.block<3, 1>(3 * nodes[a], 0) * gradients(q).col(a).transpose();
    result[q] = modulus_[q] * (shear_ * (strain + strain.transpose()) +
                               lame_ * strain.trace() * Eigen::Matrix3d::Identity());
  }
  return result;
}

void ElasticCell::add_forces(std::span<const Eigen::Matrix3d> stresses, Vectors& forces) const {
  const auto nodes = cell().nodes;
  for (int q = 0; q < values_.size(); ++q)
    for (int a = 0; a < std::ssize(nodes); ++a)
      forces.block<3, 1>(3 * nodes[a], 0) += values_.weight(q) * stresses[q] * gradients(q).col(a);
}

RowMatrix ElasticCell::stress_stiffness(std::span<const Eigen::Matrix3d> stresses) const {
  const View stacked =
      RowMatrix::Map(gradients_->data(), 3 * values_.size(), cell().element.size());
  RowMatrix weighted(stacked.rows(), stacked.cols());
  for (int q = 0; q < values_.size(); ++q)
    weighted.middleRows<3>(3 * q) = (values_.weight(q) * stresses[q]).lazyProduct(gradients(q));
  RowMatrix result;
  inner_products(stacked, weighted, result);
  return result;
}

}  // namespace fieldcast::fem
