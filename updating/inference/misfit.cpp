#include "updating/inference/misfit.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast::updating {
namespace {

/// If the noise cannot explain the residuals of one kind, sets the model discrepancy so that their
/// squares sum to their degrees of freedom (the Paule-Mandel estimator). Returns whether it changed
/// much.
bool explain_misfit(Noise& noise, Datum::Kind kind, const Solution& solution,
                    const Vector& leverages) {
  Vector chosen = Vector::Zero(solution.residuals.size());
  double freedom = 0;
  double finest = INFINITY;
  for (Eigen::Index i = 0; i < chosen.size(); ++i) {
    const auto& datum = noise.data[i];
    if (datum.kind != kind) continue;
    chosen[i] = 1;
    freedom += datum.weight * datum.freedom - leverages[i];
    finest = std::min(finest, datum.sd / datum.scale);
  }
  double& error = noise.model_error[kind];
  const double before = error;
  const auto squares_with = [&](double trial) {
    error = trial;
    return noise.whiten(solution.residuals).cwiseProduct(chosen).squaredNorm();
  };
  freedom = std::max(freedom, 1.0);
  if (squares_with(0) > freedom + 2 * std::sqrt(2 * freedom)) {
    double low = 1e-2 * finest;
    double high = 1e10 * finest;
    while (high > 1.01 * low) {
      const double middle = std::sqrt(low * high);
      (squares_with(middle) > freedom ? low : high) = middle;
    }
  }
  return std::abs(error - before) > 0.05 * std::hypot(error, finest);
}

}  // namespace

Matrix Noise::whiten(Matrix columns) const {
  Vector bias(columns.rows());
  for (Eigen::Index i = 0; i < columns.rows(); ++i) {
    const auto& datum = data[i];
    const double factor =
        std::sqrt(datum.weight) /
        std::hypot(datum.sd, model_error[datum.kind] * datum.scale, datum.mesh_error / 2);
    columns.row(i) *= factor;
    bias[i] = factor * datum.mesh_error;
  }
  // The inverse square root of I + bb' shrinks the part along b.
  if (const double square = bias.squaredNorm(); square > 0)
    for (auto column : columns.colwise())
      column -= (1 - 1 / std::sqrt(1 + square)) * bias.dot(column) / square * bias;
  return columns;
}

Matrix covariance_of(const Matrix& slopes, const Vector& precisions) {
  Matrix matrix = dense::transposed_product(slopes, slopes);
  matrix.diagonal() = (1 + 1e-13) * matrix.diagonal() + precisions;
  if (!dense::cholesky(matrix))
    throw WorkError("the model's sensitivities are not finite. Narrow the inputs' ranges.");
  dense::invert_factorised(matrix);
  return matrix.selfadjointView<Eigen::Upper>();
}

Solution minimise_with_model_error(Misfit& misfit, const Parameters& parameters,
                                   const Vector& start) {
  constexpr int most_rounds = 5;
  auto solution = minimise(misfit, parameters, start);
  for (int round = 0; round < most_rounds; ++round) {
    const Matrix slopes = misfit.noise.whiten(solution.slopes);
    const Matrix covariance = covariance_of(slopes, parameters.precisions(solution.point));
    const Vector leverages =
        dense::product(slopes, covariance).cwiseProduct(slopes).rowwise().sum();
    bool changed = false;
    for (const auto kind : {Datum::value, Datum::shape, Datum::damping})
      changed |= explain_misfit(misfit.noise, kind, solution, leverages);
    if (!changed) break;
    solution = minimise(misfit, parameters, solution.point);
  }
  return solution;
}

}  // namespace fieldcast::updating
