#include "fem/solid/elements/solid_element.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <numbers>

#include "fem/algebra/dense.hpp"
#include "fem/solid/elements/assumed_strain.hpp"

namespace fieldcast::fem {

void SolidElement::move_to(int cell) {
  index_ = cell;
  values_.map(this->cell(), solid_.mesh.points);
  gradients_ = &values_.gradients();
  modulus_ = solid_.at_points(material().youngs_modulus, values_);
  elasticity_.clear();
  for (int q = 0; material().orthotropy && q < values_.size(); ++q) {
    const auto place = locals_at(values_.position(q));
    const Matrix6 turn = mandel_map(material().axes(solid_.inputs, place));
    elasticity_.emplace_back(turn * material().compliance(solid_.inputs, place).inverse() *
                             turn.transpose());
  }
  const double relief = thinness(this->cell(), solid_.mesh.points);
  const bool incompatible = this->cell().element.variant == Variant::incompatible;
  has_strains_ = relief > 0 || incompatible || !elasticity_.empty();
  if (has_strains_) plain_strains(*gradients_, strains_);
  if (relief > 0) assume_strains(values_, relief, strains_);

  // With one Poisson's ratio for the whole cell, its stiffness is a single matrix product.
  const double poisson = solid_.at_points(material().poisson_ratio, values_).mean();
  const auto lame_over_shear = [](double ratio) { return 2 * ratio / (1 - 2 * ratio); };
  shear_ = 1 / (2 * (1 + poisson));
  const double most = incompatible ? 0.5 : most_plain_ratio;
  lame_ = shear_ * lame_over_shear(std::min(poisson, most));
  excess_lame_ = poisson > most ? shear_ * lame_over_shear(poisson) - lame_ : 0;
  if (excess_lame_ > 0) find_smooth_shapes();
  if (incompatible) condense_incompatible_modes();
}

/// The modes are parabolas along the cell's axes. Their gradients are taken with the central
/// Jacobian, so that they do no work under a uniform stress.
void SolidElement::condense_incompatible_modes() {
  const auto& element = cell().element;
  Eigen::Matrix3d central = Eigen::Matrix3d::Zero();
  for (int q = 0; q < values_.size(); ++q) central += values_.jacobian(q);
  const Eigen::Matrix3d axes = central.inverse();
  RowMatrix slopes(values_.size(), 9), bubbles;
  for (int q = 0; q < values_.size(); ++q) {
    Point unit = -element.centre();
    for (int a = 0; a < element.size(); ++a) unit += values_.shapes(q)[a] * element.nodes[a];
    Eigen::Matrix3d::Map(&slopes(q, 0)) = unit.asDiagonal() * axes / values_.weight(q);
  }
  plain_strains(slopes, bubbles);
  Matrix6 isotropic = 2 * shear_ * Matrix6::Identity();
  isotropic.topLeftCorner<3, 3>().array() += lame_;
  Eigen::Matrix<double, 48, 9> stresses;
  for (int q = 0; q < values_.size(); ++q)
    stresses.middleRows<6>(6 * q) =
        Matrix6(values_.weight(q) *
                (elasticity_.empty() ? Matrix6(modulus_[q] * isotropic) : elasticity_[q]))
            .lazyProduct(bubbles.middleRows<6>(6 * q));
  const Eigen::Matrix<double, 9, 9> own = stresses.transpose().lazyProduct(bubbles);
  const Eigen::Matrix<double, 9, 24> amounts =
      own.llt().solve(Eigen::Matrix<double, 9, 24>(stresses.transpose().lazyProduct(strains_)));
  strains_ -= bubbles.lazyProduct(amounts);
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
  const RowMatrix& factor = has_strains_ ? strains_ : *gradients_;
  weighted_.resize(factor.rows(), factor.cols());
  for (int q = 0; q < values_.size(); ++q) {
    if (!has_strains_) {
      weighted_.row(q) = weights[q] * factor.row(q);
      continue;
    }
    if (!elasticity_.empty()) {
      weighted_.middleRows<6>(6 * q) =
          Matrix6(values_.weight(q) * elasticity_[q]).lazyProduct(factor.middleRows<6>(6 * q));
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
    for (int c = 0; c < (has_strains_ ? 3 : 1); ++c)
      volumetric_strains_ += (weights[q] * smooth_shapes_.col(q))
                                 .lazyProduct(factor.row(has_strains_ ? 6 * q + c : q));
}

Block SolidElement::stiffness(int a, int b) const {
  const Eigen::Index nodes = products_.rows() / 3;
  Block product;
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) product(i, j) = products_(i * nodes + a, j * nodes + b);
  Block block = product;
  if (!has_strains_) {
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

Eigen::VectorXd SolidElement::point_masses() const {
  return values_.weights().cwiseProduct(solid_.at_points(*material().density, values_));
}

void SolidElement::apply_elasticity(int heated, RowMatrix& rows) const {
  for (int q = 0; q < values_.size(); ++q) {
    auto point = RowMatrix::Map(&rows(q, 0), 6, rows.cols() / 6);
    if (const auto place = locals_at(values_.position(q)); solid_.temperature && heated > 0) {
      const Eigen::Matrix3d axes = material().axes(solid_.inputs, place);
      point.leftCols(heated).colwise() -=
          (*solid_.temperature)(solid_.inputs, place) *
          to_mandel(axes * material().expansion(solid_.inputs, place).asDiagonal() *
                    axes.transpose());
    }
    point = RowMatrix(elasticity_[q].lazyProduct(point));
    point.bottomRows<3>() /= std::numbers::sqrt2;
  }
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
  if (has_strains_) {
    moved.resize(3 * count, width);
    for (int a = 0; a < count; ++a)
      for (int i = 0; i < 3; ++i) moved.row(i * count + a) = displacements.row(3 * nodes[a] + i);
    combine(strains_, moved, strains);
    if (!elasticity_.empty()) return apply_elasticity(heated, result);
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
    const Eigen::VectorXd thermal =
        solid_.at_points(*solid_.temperature, values_)
            .cwiseProduct(solid_.at_points(*material().thermal_expansion, values_));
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

std::vector<Eigen::Matrix3d> SolidElement::stress_tensors(const Vectors& displacements) const {
  thread_local RowMatrix rows;
  stresses(displacements, 1, rows);
  std::vector<Eigen::Matrix3d> result(values_.size());
  for (int q = 0; q < values_.size(); ++q)
    for (int i = 0; i < 3; ++i)
      for (int j = 0; j < 3; ++j) result[q](i, j) = rows(q, stress_index[i][j]);
  return result;
}

Eigen::MatrixXd SolidElement::stress_stiffness(const Vectors& displacements) {
  const auto tensors = stress_tensors(displacements);
  return thinness(cell(), solid_.mesh.points) > 0
             ? assumed_stress_stiffness(values_, *gradients_, strains_, tensors)
             : initial_stress_matrix(tensors);
}

double SolidElement::twice_energy(const Vectors& displacements) {
  double sum = 0;
  for (int q = 0; const auto& tensor : stress_tensors(displacements)) {
    const auto place = locals_at(values_.position(q));
    const Eigen::Matrix3d axes = material().axes(solid_.inputs, place);
    const Mandel stress = to_mandel(axes.transpose() * tensor * axes);
    sum += values_.weight(q++) * stress.dot(material().compliance(solid_.inputs, place) * stress);
  }
  return sum;
}

Eigen::Matrix3d SolidElement::stress_of(const Eigen::Matrix3d& strain) const {
  if (!elasticity_.empty()) return from_mandel(elasticity_[0] * to_mandel(strain));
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
  const auto nodes = cell().nodes;
  RowMatrix sum = RowMatrix::Zero(3, std::ssize(nodes));
  for (int q = 0; q < values_.size(); ++q) {
    const Eigen::Matrix3d stress = values_.weight(q) * stresses[q];
    if (has_strains_)
      Eigen::RowVectorXd::Map(sum.data(), sum.size()) +=
          to_mandel(stress).transpose().lazyProduct(strains_.middleRows<6>(6 * q));
    else
      sum += stress.lazyProduct(RowMatrix::Map(&(*gradients_)(q, 0), 3, sum.cols()));
  }
  for (int a = 0; a < sum.cols(); ++a) forces.block<3, 1>(3 * nodes[a], 0) += sum.col(a);
}

void SolidElement::add_root_forces(RowMatrix amounts, Vectors& forces) {
  const auto columns = amounts.cols();
  const double distortion = std::sqrt(2 * shear_);
  const double volumetric = (std::sqrt(3 * (lame_ + excess_lame_) + 2 * shear_) - distortion) / 3;
  RowMatrix tensors(3 * values_.size(), 3 * columns);
  for (int q = 0; q < values_.size(); ++q) {
    auto stresses = amounts.middleRows<6>(6 * q);
    if (!elasticity_.empty()) {
      const Matrix6 root = Matrix6(values_.weight(q) * elasticity_[q]).llt().matrixL();
      stresses = RowMatrix(root.lazyProduct(stresses));
      continue;
    }
    const Eigen::RowVectorXd traces = stresses.topRows<3>().colwise().sum();
    stresses *= distortion;
    stresses.topRows<3>().rowwise() += volumetric * traces;
    stresses *= std::sqrt(values_.weight(q) * modulus_[q]);
    for (Eigen::Index j = 0; !has_strains_ && j < columns; ++j)
      tensors(Eigen::seqN(3 * q, 3), Eigen::seqN(j, 3, columns)) = from_mandel(stresses.col(j));
  }
  const auto nodes = cell().nodes;
  const auto count = std::ssize(nodes);
  RowMatrix sums;
  if (has_strains_)
    inner_products(strains_, amounts, sums);
  else
    inner_products(RowMatrix::Map(gradients_->data(), tensors.rows(), count), tensors, sums);
  for (int a = 0; a < count; ++a)
    for (int i = 0; i < 3; ++i)
      forces.row(3 * nodes[a] + i) += Eigen::RowVectorXd::Map(
          has_strains_ ? &sums(i * count + a, 0) : &sums(a, i * columns), columns);
}

}  // namespace fieldcast::fem
