#include "runtime/parametric/pencil.hpp"

#include <Eigen/Eigenvalues>

namespace fieldcast {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// With the stiffness as L Lᵀ, the modes follow from the eigenvectors of L⁻¹ M L⁻ᵀ. Eigen's blocked
/// algorithms allocate, so the triangular work goes a column at a time.
struct Pencil::Work {
  Work(Index size, Index leading)
      : factor(size, size),
        flexibility(size, size),
        reduction(leading),
        solver(leading),
        diagonal(leading),
        beside(leading - 1),
        scratch(size),
        eigenvalues(leading),
        directions(leading, leading),
        shapes(leading, leading) {
    // Until it has run, Eigen's solver has no status, and copying it is undefined.
    solver.computeFromTridiagonal(VectorXd::Ones(leading), VectorXd::Zero(leading - 1),
                                  Eigen::EigenvaluesOnly);
  }

  /// Multiplies `matrix` on the right by L⁻ᵀ.
  void divide(MatrixXd& matrix) const {
    for (Index j = 0; j < matrix.cols(); ++j) {
      for (Index k = 0; k < j; ++k) matrix.col(j) -= factor(j, k) * matrix.col(k);
      matrix.col(j) /= factor(j, j);
    }
  }

  bool solve(const double* mass, int options) {
    const Index leading = eigenvalues.size();
    for (Index i = 0; i < factor.rows(); ++i)
      for (Index j = 0; j <= i; ++j) flexibility(i, j) = flexibility(j, i) = *mass++;
    divide(flexibility);
    flexibility.transposeInPlace();
    divide(flexibility);
    const double scale = flexibility.diagonal().head(leading).maxCoeff();
    if (!(scale > 0) || !flexibility.allFinite()) return false;

    reduction.compute(flexibility.topLeftCorner(leading, leading) / scale);
    diagonal = reduction.packedMatrix().diagonal();
    beside = reduction.packedMatrix().diagonal(-1);
    solver.computeFromTridiagonal(diagonal, beside, options);
    // The floor keeps the eigenvalue finite for a shape whose mass is lost in rounding.
    eigenvalues = (scale * solver.eigenvalues().reverse().cwiseMax(1e-14)).cwiseInverse();
    return solver.info() == Eigen::Success;
  }

  MatrixXd factor;
  MatrixXd flexibility;
  Eigen::Tridiagonalization<MatrixXd> reduction;
  Eigen::SelfAdjointEigenSolver<MatrixXd> solver;
  VectorXd diagonal;
  VectorXd beside;
  VectorXd scratch;
  VectorXd eigenvalues;
  MatrixXd directions;  ///< The eigenvectors, as rows.
  MatrixXd shapes;
};

Pencil::Pencil(std::size_t size, std::size_t leading)
    : work_(std::make_unique<Work>(size, leading)) {}
Pencil::Pencil(const Pencil& other) : work_(std::make_unique<Work>(*other.work_)) {}
Pencil::~Pencil() = default;

bool Pencil::set_stiffness(const double* packed) {
  MatrixXd& factor = work_->factor;
  const Index size = factor.rows();
  for (Index i = 0; i < size; ++i)
    for (Index j = 0; j <= i; ++j) factor(i, j) = *packed++;
  for (Index j = 0; j < size; ++j) {
    auto column = factor.col(j).tail(size - j);
    for (Index k = 0; k < j; ++k) column -= factor(j, k) * factor.col(k).tail(size - j);
    if (!(column[0] > 0)) return false;
    column /= std::sqrt(column[0]);
  }
  return true;
}

void Pencil::deflect(std::span<double> load) const {
  const auto size = std::ssize(load);
  auto vector = VectorXd::Map(load.data(), size);
  const auto factor = work_->factor.topLeftCorner(size, size);
  factor.triangularView<Eigen::Lower>().solveInPlace(vector);
  factor.transpose().triangularView<Eigen::Upper>().solveInPlace(vector);
}

bool Pencil::find_eigenvalues(const double* mass) {
  return work_->solve(mass, Eigen::EigenvaluesOnly);
}

bool Pencil::find_modes(const double* mass) {
  auto& work = *work_;
  if (!work.solve(mass, Eigen::ComputeEigenvectors)) return false;
  const Index size = work.eigenvalues.size();
  work.directions = work.solver.eigenvectors().rowwise().reverse().transpose();
  const auto reflections = work.reduction.matrixQ();
  auto sums = work.scratch.head(size);
  for (Index k = size - 2; k >= 0; --k) {
    const auto normal = reflections.essentialVector(k);
    sums = work.directions.col(k + 1);
    for (Index i = 0; i < normal.size(); ++i) sums += normal[i] * work.directions.col(k + 2 + i);
    sums *= 2 / (1 + normal.squaredNorm());
    // A zero Householder vector stands for no reflection.
    if (normal.isZero(0)) continue;
    work.directions.col(k + 1) -= sums;
    for (Index i = 0; i < normal.size(); ++i) work.directions.col(k + 2 + i) -= normal[i] * sums;
  }
  work.shapes = work.eigenvalues.cwiseSqrt().asDiagonal() * work.directions;
  for (Index j = size - 1; j >= 0; --j) {
    for (Index k = j + 1; k < size; ++k)
      work.shapes.col(j) -= work.factor(k, j) * work.shapes.col(k);
    work.shapes.col(j) /= work.factor(j, j);
  }
  work.shapes.transposeInPlace();
  return true;
}

std::span<const double> Pencil::eigenvalues() const {
  return {work_->eigenvalues.data(), static_cast<std::size_t>(work_->eigenvalues.size())};
}

std::span<const double> Pencil::shape(std::size_t mode) const {
  return {work_->shapes.col(static_cast<Index>(mode)).data(), eigenvalues().size()};
}

double Pencil::truncation_error(std::size_t mode) const {
  const auto& work = *work_;
  const Index leading = work.eigenvalues.size();
  const auto direction = work.directions.row(static_cast<Index>(mode));
  const double own = 1 / eigenvalues()[mode];
  double sum = 0;
  for (Index other = leading; other < work.factor.rows(); ++other) {
    const double coupling = direction.dot(work.flexibility.col(other).head(leading));
    const double gap = std::abs(own - work.flexibility(other, other));
    sum += coupling * coupling / std::hypot(gap, coupling + 1e-300);
  }
  return sum / own;
}

void Pencil::to_modes(std::span<const double> amplitudes, std::span<double> modal) const {
  const auto& work = *work_;
  const Index size = work.eigenvalues.size();
  const auto given = VectorXd::Map(amplitudes.data(), size);
  auto result = VectorXd::Map(modal.data(), size).setZero();
  for (Index j = 0; j < size; ++j)
    result +=
        work.factor.col(j).segment(j, size - j).dot(given.tail(size - j)) * work.directions.col(j);
  result.array() /= work.eigenvalues.array().sqrt();
}

void Pencil::from_modes(std::span<const double> modal, std::span<double> amplitudes) const {
  const Index size = work_->eigenvalues.size();
  auto result = VectorXd::Map(amplitudes.data(), size).setZero();
  for (Index mode = 0; mode < size; ++mode) result += modal[mode] * work_->shapes.col(mode);
}

}  // namespace fieldcast
