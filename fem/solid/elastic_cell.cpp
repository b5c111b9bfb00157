#include "fem/solid/elastic_cell.hpp"

#include "fem/algebra/dense.hpp"
#include "fem/solid/thin_cell.hpp"

namespace fieldcast::fem {

void ElasticCell::move_to(int cell) {
  index_ = cell;
  values_.map(this->cell(), solid_.mesh.points);
  gradients_ = &values_.gradients();
  const double relief = thinness(this->cell(), solid_.mesh.points);
  thin_ = relief > 0;
  if (thin_) assume_strains(values_, *gradients_, relief, assumed_strains_);

  modulus_ = solid_.at_points(material().youngs_modulus, values_);
  // With one ratio for the cell, its stiffness is a single matrix product.
  const double poisson = solid_.at_points(material().poisson_ratio, values_).mean();
  lame_ = poisson / ((1 + poisson) * (1 - 2 * poisson));
  shear_ = 1 / (2 * (1 + poisson));
}

void ElasticCell::integrate_stiffness() {
  const Eigen::VectorXd weights = values_.weights().cwiseProduct(modulus_);
  const RowMatrix& factor = thin_ ? assumed_strains_ : *gradients_;
  weighted_.resize(factor.rows(), factor.cols());
  for (int q = 0; q < values_.size(); ++q) {
    if (!thin_) {
      weighted_.row(q) = weights[q] * factor.row(q);
      continue;
    }
    const auto strain = [&](int c) { return factor.row(6 * q + c); };
    for (int c = 0; c < 6; ++c) weighted_.row(6 * q + c) = 2 * shear_ * weights[q] * strain(c);
    for (int c = 0; c < 3; ++c)
      weighted_.row(6 * q + c) += lame_ * weights[q] * (strain(0) + strain(1) + strain(2));
  }
  inner_products(factor, weighted_, products_);
}

const RowMatrix& ElasticCell::mass() {
  const auto density = solid_.at_points(*material().density, values_);
  weighted_shapes_ = values_.weights().cwiseProduct(density).asDiagonal() * values_.shapes();
  inner_products(values_.shapes(), weighted_shapes_, mass_);
  return mass_;
}

std::vector<Eigen::Matrix3d> ElasticCell::stresses(const Vectors& displacements) const {
  Eigen::VectorXd swelling = Eigen::VectorXd::Zero(values_.size());
  if (const auto& temperature = solid_.temperature)
    swelling = solid_.at_points(*temperature, values_)
                   .cwiseProduct(solid_.at_points(*material().thermal_expansion, values_));

  const auto nodes = cell().nodes;
  Eigen::Matrix<double, 3, Eigen::Dynamic, Eigen::RowMajor> moved(3, nodes.size());
  for (int a = 0; a < moved.cols(); ++a) moved.col(a) = displacements.block<3, 1>(3 * nodes[a], 0);
  std::vector<Eigen::Matrix3d> result(values_.size());
  for (int q = 0; q < values_.size(); ++q) {
    Eigen::Matrix3d strain = moved.lazyProduct(gradients(q).transpose());
    if (thin_)
      strain = from_mandel(assumed_strains_.middleRows<6>(6 * q).lazyProduct(
          Eigen::VectorXd::Map(moved.data(), moved.size())));
    strain.diagonal().array() -= swelling[q];
    result[q] = modulus_[q] * (shear_ * (strain + strain.transpose()) +
                               lame_ * strain.trace() * Eigen::Matrix3d::Identity());
  }
  return result;
}

void ElasticCell::add_forces(std::span<const Eigen::Matrix3d> stresses, Vectors& forces) const {
  const auto nodes = cell().nodes;
  RowMatrix sum = RowMatrix::Zero(3, std::ssize(nodes));
  for (int q = 0; q < values_.size(); ++q) {
    const Eigen::Matrix3d stress = values_.weight(q) * stresses[q];
    if (thin_)
      Eigen::RowVectorXd::Map(sum.data(), sum.size()) +=
          to_mandel(stress).transpose().lazyProduct(assumed_strains_.middleRows<6>(6 * q));
    else
      sum += stress.lazyProduct(gradients(q));
  }
  for (int a = 0; a < sum.cols(); ++a) forces.block<3, 1>(3 * nodes[a], 0) += sum.col(a);
}

void ElasticCell::add_root_forces(RowMatrix amounts, Vectors& forces) const {
  const auto columns = amounts.cols();
  const double distortion = std::sqrt(2 * shear_);
  const double swelling = (std::sqrt(3 * lame_ + 2 * shear_) - distortion) / 3;
  RowMatrix tensors(3 * values_.size(), 3 * columns);
  for (int q = 0; q < values_.size(); ++q) {
    auto stresses = amounts.middleRows<6>(6 * q);
    const Eigen::RowVectorXd traces = stresses.topRows<3>().colwise().sum();
    stresses *= distortion;
    stresses.topRows<3>().rowwise() += swelling * traces;
    stresses *= std::sqrt(values_.weight(q) * modulus_[q]);
    for (Eigen::Index j = 0; !thin_ && j < columns; ++j)
      tensors(Eigen::seqN(3 * q, 3), Eigen::seqN(j, 3, columns)) = from_mandel(stresses.col(j));
  }
  const auto nodes = cell().nodes;
  const auto count = std::ssize(nodes);
  RowMatrix sums;
  if (thin_)
    inner_products(assumed_strains_, amounts, sums);
  else
    inner_products(RowMatrix::Map(gradients_->data(), tensors.rows(), count), tensors, sums);
  for (int a = 0; a < count; ++a)
    for (int i = 0; i < 3; ++i)
      forces.row(3 * nodes[a] + i) +=
          Eigen::RowVectorXd::Map(thin_ ? &sums(i * count + a, 0) : &sums(a, i * columns), columns);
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
