#include "updating/inference/emulator.hpp"

#include <cmath>

namespace fieldcast::updating {

Emulator::Emulator(const Parameters& parameters, const Noise& noise, const Solution& solution)
    : parameters_(parameters),
      noise_(noise),
      centre_(Vector::Zero(parameters.size())),
      offsets_(Matrix::Zero(1, parameters.size())),
      known_(Matrix::Zero(solution.residuals.size(), parameters.size() + 2)),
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

void Emulator::set_offset(const Vector& point) {
  for (Eigen::Index i = 0; i < point.size(); ++i) {
    const auto& input = parameters_[i];
    const bool straighten = input.low > 0 && !input.logarithmic;
    const double ratio = input.high / input.low;
    offset_[i] =
        (straighten ? std::log1p(point[i] * (ratio - 1)) / std::log(ratio) : point[i]) - centre_[i];
  }
}

void Emulator::learn(std::span<const Vector> points, std::span<const Vector> residuals) {
  const auto count = parameters_.size();
  for (std::size_t k = 0; k < points.size(); ++k) {
    set_offset(points[k]);
    offsets_.conservativeResize(offsets_.rows() + 1, Eigen::NoChange);
    offsets_.bottomRows(1) = offset_.transpose();
    known_.conservativeResize(Eigen::NoChange, known_.cols() + 1);
    known_.rightCols(1) = noise_.whiten(residuals[k]) - known_.col(0) -
                          dense::product(known_.middleCols(1, count), offset_);
  }
  // Only lengths matter, so many residuals can give way to the triangle with the same products.
  weights_ = known_;
  if (known_.rows() > known_.cols()) {
    Matrix products = dense::transposed_product(known_, known_);
    products.diagonal().array() = (1 + 1e-12) * products.diagonal().array() + 1e-20;
    if (dense::cholesky(products)) weights_ = products.triangularView<Eigen::Upper>();
  }
  auto departures = weights_.rightCols(offsets_.rows());
  if (offsets_.rows() > 1) departures = krige(departures.transpose()).transpose();
  features_.setOnes(weights_.cols());
  result_.resize(weights_.rows());
}

Matrix Emulator::krige(const Matrix& departures) {
  const auto count = offsets_.rows();
  Matrix distances(count, count);
  for (Eigen::Index k = 0; k < count; ++k)
    distances.col(k) = (offsets_.rowwise() - offsets_.row(k)).rowwise().squaredNorm();
  Matrix best = Matrix::Zero(count, departures.cols());
  double least = departures.squaredNorm();
  for (const double sharpness : {0.01, 0.1, 0.5, 2.0, 8.0})
    for (const double nugget : {1e-10, 1e-6, 1e-3}) {
      const double decay = sharpness / (distances.mean() + 1e-300);
      Matrix inverse = (-decay * distances).array().exp();
      inverse.diagonal().array() += nugget;
      if (!dense::cholesky(inverse)) continue;
      Matrix weights = departures;
      dense::solve_upper_transposed(inverse, weights);
      dense::solve_upper(inverse, weights);
      dense::invert_upper(inverse);
      dense::square_upper(inverse);
      // A weight over the inverse's diagonal is the error at that point, had it been left out.
      const double error =
          (weights.rowwise().squaredNorm().array() / inverse.diagonal().array().square()).sum();
      if (error >= least) continue;
      least = error;
      best = weights;
      decay_ = decay;
    }
  return best;
}

double Emulator::squares(const Vector& point) {
  set_offset(point);
  features_.segment(1, offset_.size()) = offset_;
  auto kernel = features_.tail(offsets_.rows()).array();
  kernel.setZero();
  for (Eigen::Index i = 0; i < offset_.size(); ++i)
    kernel += (offsets_.col(i).array() - offset_[i]).square();
  kernel = (-decay_ * kernel).exp();
  result_.noalias() = weights_ * features_;
  return result_.squaredNorm();
}

}  // namespace fieldcast::updating
