#pragma once

#include "runtime/surrogate/kernel.hpp"
#include "updating/inference/misfit.hpp"

namespace fieldcast::updating {

/// A kriging model of the whitened residuals near their least-squares point, at about a microsecond
/// a point. Its trend is their linearisation there, in the logarithms of the positive parameters.
/// All residuals share one Gaussian covariance, so one row of correlations serves them all.
class ResidualEmulator {
 public:
  ResidualEmulator(const Parameters& parameters, const Noise& noise, const Solution& solution);

  /// Adds training points and refits. `residuals` are not yet whitened.
  void learn(std::span<const Vector> points, std::span<const Vector> residuals);

  /// The sum of the squared residuals. Not thread-safe.
  [[nodiscard]] double squares(const Vector& point);

 private:
  void set_offset(const Vector& point);
  /// Chooses the length scale and nugget by leave-one-out error. Returns the kriging weights, with
  /// a row for each training point.
  [[nodiscard]] Matrix krige(const Matrix& departures);

  const Parameters& parameters_;
  const Noise& noise_;
  Vector centre_;
  Matrix offsets_;  ///< The training points relative to the centre, a column for each.
  /// Columns: the residuals at the centre, their slopes, and their departures from the trend at
  /// each training point.
  Matrix known_;
  Matrix weights_;  ///< Maps `features_` to a vector with the same norm as the residuals.
  Kernel kernel_;
  double inverse_length_ = 1;
  Rows kernel_centres_;
  AlignedVector correlations_;
  Vector offset_;
  Vector features_;
  Vector result_;
};

}  // namespace fieldcast::updating
