#include "fem/solid/elements/solid_element.hpp"

#include <Eigen/LU>
#include <numbers>

#include "fem/algebra/dense.hpp"
#include "fem/solid/elements/assumed_strain.hpp"

namespace fieldcast::fem {

void SolidElement::move_to(int cell) {
  StructuralElement::move_to(cell);
  const double relief = thinness(this->cell(), solid_.mesh.points);
  thin_ = relief > 0;
  if (thin_) assume_strains(values_, *gradients_, relief, assumed_strains_);

  // With one Poisson's ratio for the whole cell, its stiffness is a single matrix product.
  const double poisson = solid_.at_points(material().poisson_ratio, values_).mean();
  const auto lame_over_shear = [](double ratio) { return 2 * ratio / (1 - 2 * ratio); };
  shear_ = 1 / (2 * (1 + poisson));
  lame_ = shear_ * lame_over_shear(std::min(poisson, most_plain_ratio));
  excess_lame_ = poisson > most_plain_ratio ? shear_ * lame_over_shear(poisson) - lame_ : 0;
  if (excess_lame_ > 0) find_smooth_shapes();
}

void SolidElement::find_smooth_shapes() {
  const auto& element = cell().element;
  const int slopes = element.order == 1 || element.shape == Shape::tetrahedron ? 0
                     : element.shape == Shape::wedge                           ? 1
                                                                               : 3;
  const Eigen::RowVectorXd weights = values_.weights().cwiseProduct(modulus_);
  const Eigen::Matrix3d unit_axes = values_.jacobian(0).inverse();
  smooth_shapes_.setOnes(1 + slopes, values_.size());
  for (int k = 0; k < smooth_shapes_.rows(); ++k) {
    auto shape = smooth_shapes_.row(k);
    for (int q = 0; k > 0 && q < values_.size(); ++q)
      shape[q] = (unit_axes * (values_.position(q) - values_.position(0)))[3 - k];
    for (int j = 0; j < k; ++j)
      shape -= shape.cwiseProduct(weights).dot(smooth_shapes_.row(j)) * smooth_shapes_.row(j);
    shape /= std::sqrt(shape.cwiseAbs2().dot(weights));
  }
}

RowMatrix SolidElement::smooth_part(const RowMatrix& values) const {
  const RowMatrix weighted = values_.weights().cwiseProduct(modulus_).asDiagonal() * values;
  return smooth_shapes_.transpose().lazyProduct(RowMatrix(smooth_shapes_.lazyProduct(weighted)));
}

void SolidElement::integrate_stiffness() {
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
  if (excess_lame_ == 0) return;
  volumetric_strains_.setZero(smooth_shapes_.rows(), factor.cols());
  for (int q = 0; q < values_.size(); ++q)
    for (int c = 0; c < (thin_ ? 3 : 1); ++c)
      volumetric_strains_ +=
          (weights[q] * smooth_shapes_.col(q)).lazyProduct(factor.row(thin_ ? 6 * q + c : q));
}

Block SolidElement::stiffness(int a, int b) const {
  const Eigen::Index nodes = products_.rows() / 3;
  Block product;
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) product(i, j) = products_(i * nodes + a, j * nodes + b);
  Block block = product;
  if (!thin_) {
    block = lame_ * product + shear_ * product.transpose();
    block.diagonal().array() += shear_ * product.trace();
  }
  for (int k = 0; excess_lame_ > 0 && k < volumetric_strains_.rows(); ++k)
    for (int i = 0; i < 3; ++i)
      for (int j = 0; j < 3; ++j)
        block(i, j) += excess_lame_ * volumetric_strains_(k, i * nodes + a) *
                       volumetric_strains_(k, j * nodes + b);
  return block;
}

void SolidElement::stresses(const Vectors& displacements, int heated, RowMatrix& result) const {
  const auto nodes = cell().nodes;
  const auto count = std::ssize(nodes);
  const auto width = displacements.cols();
  const int points = values_.size();
  thread_local RowMatrix moved;
  thread_local RowMatrix slopes;
  result.resize(points, 6 * width);
  auto strains = RowMatrix::Map(result.data(), 6 * points, width);
  if (thin_) {
    moved.resize(3 * count, width);
    for (int a = 0; a < count; ++a)
      for (int i = 0; i < 3; ++i) moved.row(i * count + a) = displacements.row(3 * nodes[a] + i);
    combine(assumed_strains_, moved, strains);
    result.rightCols(3 * width) /= std::numbers::sqrt2;
  } else {
    moved.resize(count, 3 * width);
    for (int a = 0; a < count; ++a)
      std::copy_n(&displacements(3 * nodes[a], 0), 3 * width, &moved(a, 0));
    slopes.resize(3 * points, 3 * width);
    combine(RowMatrix::Map(gradients_->data(), 3 * points, count), moved, slopes);
    for (int q = 0; q < points; ++q)
      for (int i = 0; i < 3; ++i)
        for (int j = i; j < 3; ++j) {
          double* __restrict strain = &strains(6 * q + stress_index[i][j], 0);
          const double* along = &slopes(3 * q + i, j * width);
          const double* across = &slopes(3 * q + j, i * width);
          for (int k = 0; k < width; ++k) strain[k] = (along[k] + across[k]) / 2;
        }
  }
  if (solid_.temperature && heated > 0) {
    const Eigen::VectorXd thermal = thermal_strains();
    for (int i = 0; i < 3; ++i) result.middleCols(i * width, heated).colwise() -= thermal;
  }

  slopes = result.leftCols(width) + result.middleCols(width, width) +
           result.middleCols(2 * width, width);
  if (excess_lame_ > 0)
    slopes = lame_ * slopes + excess_lame_ * smooth_part(slopes);
  else
    slopes *= lame_;
  for (int q = 0; q < points; ++q) {
    double* __restrict stress = &result(q, 0);
    for (int k = 0; k < 6 * width; ++k) stress[k] *= 2 * shear_ * modulus_[q];
    for (int i = 0; i < 3; ++i)
      for (int k = 0; k < width; ++k) stress[i * width + k] += modulus_[q] * slopes(q, k);
  }
}

Eigen::Matrix3d SolidElement::stress_of(const Eigen::Matrix3d& strain) const {
  return mean_modulus() * (2 * shear_ * strain +
                           (lame_ + excess_lame_) * strain.trace() * Eigen::Matrix3d::Identity());
}

void SolidElement::add_relieved_energy(const RowMatrix& stresses, double* energies) const {
  if (excess_lame_ == 0) return;
  const auto width = stresses.cols() / 6;
  RowMatrix rough = modulus_.cwiseInverse().asDiagonal() *
                    (stresses.leftCols(width) + stresses.middleCols(width, width) +
                     stresses.middleCols(2 * width, width)) /
                    3;
  rough -= smooth_part(rough);
  const double bulk = lame_ + 2 * shear_ / 3;
  const double compliance = 1 / bulk - 1 / (bulk + excess_lame_);
  for (int q = 0; q < values_.size(); ++q)
    Eigen::RowVectorXd::Map(energies, width) +=
        compliance * values_.weight(q) * modulus_[q] * rough.row(q).cwiseAbs2();
}

void SolidElement::add_forces(std::span<const Eigen::Matrix3d> stresses, Vectors& forces) const {
  if (!thin_) return StructuralElement::add_forces(stresses, forces);
  const auto nodes = cell().nodes;
  RowMatrix sum = RowMatrix::Zero(3, std::ssize(nodes));
  for (int q = 0; q < values_.size(); ++q)
    Eigen::RowVectorXd::Map(sum.data(), sum.size()) +=
        to_mandel(values_.weight(q) * stresses[q])
            .transpose()
            .lazyProduct(assumed_strains_.middleRows<6>(6 * q));
  for (int a = 0; a < sum.cols(); ++a) forces.block<3, 1>(3 * nodes[a], 0) += sum.col(a);
}

void SolidElement::add_root_forces(RowMatrix amounts, Vectors& forces) const {
  const auto columns = amounts.cols();
  const double distortion = std::sqrt(2 * shear_);
  const double volumetric = (std::sqrt(3 * (lame_ + excess_lame_) + 2 * shear_) - distortion) / 3;
  RowMatrix tensors(3 * values_.size(), 3 * columns);
  for (int q = 0; q < values_.size(); ++q) {
    auto stresses = amounts.middleRows<6>(6 * q);
    const Eigen::RowVectorXd traces = stresses.topRows<3>().colwise().sum();
    stresses *= distortion;
    stresses.topRows<3>().rowwise() += volumetric * traces;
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

}  // namespace fieldcast::fem
