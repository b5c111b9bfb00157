#include "updating/inference/emulator.hpp"

#include <algorithm>
#include <cmath>

#include "surrogate/kriging/correlation.hpp"

namespace fieldcast::updating {

ResidualEmulator::ResidualEmulator(const Parameters& parameters, const Noise& noise,
                                   const Solution& solution)
    : parameters_(parameters),
      noise_(noise),
      centre_(Vector::Zero(parameters.size())),
      offsets_(Matrix::Zero(parameters.size(), 1)),
      known_(Matrix::Zero(solution.residuals.size(), parameters.size() + 2)),
      kernel_{profile_named("gaussian"), static_cast<std::size_t>(parameters.size())},
      offset_(parameters.size()) {
  set_offset(solution.point);
  centre_ = offset_;
  known_.col(0) = noise.whiten(solution.residuals);
  const Matrix slopes = noise.whiten(solution.slopes);
  for (Eigen::Index i = 0; i < parameters.size(); ++i) {
    const auto& input = parameters[i];
    const double fraction = solution.point[i];
    const double stretch = input.low > 0 ? input.at(fraction) * std::log(input.high / input.low) /
                                               parameters.slope(i, fraction)
                                         : 1;
    known_.col(1 + i) = stretch * slopes.col(i);
  }
  learn({}, {});
}

void ResidualEmulator::set_offset(const Vector& point) {
  for (Eigen::Index i = 0; i < point.size(); ++i) {
    const auto& input = parameters_[i];
    const bool straighten = input.low > 0 && !input.logarithmic;
    const double ratio = input.high / input.low;
    offset_[i] =
        (straighten ? std::log1p(point[i] * (ratio - 1)) / std::log(ratio) : point[i]) - centre_[i];
  }
}

void ResidualEmulator::learn(std::span<const Vector> points, std::span<const Vector> residuals) {
  const auto count = parameters_.size();
  for (std::size_t k = 0; k < points.size(); ++k) {
    set_offset(points[k]);
    offsets_.conservativeResize(Eigen::NoChange, offsets_.cols() + 1);
    offsets_.rightCols(1) = offset_;
    known_.conservativeResize(Eigen::NoChange, known_.cols() + 1);
    known_.rightCols(1) = noise_.whiten(residuals[k]) - known_.col(0) -
                          dense::product(known_.middleCols(1, count), offset_);
  }
  // Only the norm is needed, so a tall matrix can be replaced by the Cholesky factor of its Gram
  // matrix.
  weights_ = known_;
  if (known_.rows() > known_.cols()) {
    Matrix products = dense::transposed_product(known_, known_);
    products.diagonal().array() = (1 + 1e-12) * products.diagonal().array() + 1e-20;
    if (dense::cholesky(products)) weights_ = products.triangularView<Eigen::Upper>();
  }
  auto departures = weights_.rightCols(offsets_.cols());
  if (offsets_.cols() > 1) departures = krige(departures.transpose()).transpose();
  kernel_centres_ = kernel_centres(inverse_length_ * offsets_);
  correlations_.resize(kernel_centres_.stride());
  features_.setOnes(weights_.cols());
  result_.resize(weights_.rows());
}

Matrix ResidualEmulator::krige(const Matrix& departures) {
  const double variance =
      (offsets_.colwise() - offsets_.rowwise().mean()).colwise().squaredNorm().mean();
  Matrix best = Matrix::Zero(offsets_.cols(), departures.cols());
  double least = departures.squaredNorm();
  for (const double sharpness : {0.01, 0.1, 0.5, 2.0, 8.0}) {
    const double inverse_length = std::sqrt(sharpness / (variance + 1e-300));
    const Matrix correlations =
        correlation_matrix(kernel_, kernel_centres(inverse_length * offsets_));
    for (const double nugget : {1e-10, 1e-6, 1e-3}) {
      Matrix inverse = correlations;
      inverse.diagonal().array() += nugget;
      if (!dense::cholesky(inverse)) continue;
      Matrix weights = departures;
      dense::solve_factorised(inverse, weights);
      dense::invert_factorised(inverse);
      // Dubrule's formula: a weight over the inverse's diagonal is the leave-one-out error.
      const double error =
          (weights.rowwise().squaredNorm().array() / inverse.diagonal().array().square()).sum();
      if (error >= least) continue;
      least = error;
      best = weights;
      inverse_length_ = inverse_length;
    }
  }
  return best;
}

double ResidualEmulator::squares(const Vector& point) {
  set_offset(point);
  features_.segment(1, offset_.size()) = offset_;
  offset_ *= inverse_length_;
  kernel_.correlate(offset_.data(), kernel_centres_, offsets_.cols(), correlations_.data());
  std::copy_n(correlations_.data(), offsets_.cols(), features_.tail(offsets_.cols()).data());
  result_.noalias() = weights_ * features_;
  return result_.squaredNorm();
}

}  // namespace fieldcast::updating
