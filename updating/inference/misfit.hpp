#pragma once

#include <array>
#include <span>
#include <vector>

#include "updating/inference/parameters.hpp"

namespace fieldcast::updating {

/// The sources of error in one residual, in that residual's unit.
struct Datum {
  enum Kind { value, shape, damping };

  Kind kind = value;
  double sd = 1;     ///< The measurement's standard deviation.
  double scale = 1;  ///< Multiplies Noise::model_error for this datum.
  double weight = 1;
  double freedom = 1;     ///< The degrees of freedom that it contributes.
  double mesh_error = 0;  ///< The signed discretisation error.
};

/// The covariance of the residuals. The discretisation error enters in full as a common bias, and
/// at half its size as an independent error of each residual.
struct Noise {
  std::vector<Datum> data;
  std::array<double, 3> model_error{};  ///< For each kind of datum.

  /// Turns columns of residuals, or of their slopes, into independent ones of unit variance.
  [[nodiscard]] Matrix whiten(Matrix columns) const;
};

/// The residuals: a model's results minus the measured ones.
class Misfit {
 public:
  virtual ~Misfit() = default;

  /// The residuals at each point; empty where the model fails.
  [[nodiscard]] virtual std::vector<Vector> residuals(std::span<const Vector> points) = 0;
  /// The Jacobian, with a column for each parameter. `residuals` are those at the point.
  [[nodiscard]] virtual Matrix slopes(const Vector& point, const Vector& residuals) = 0;

  /// Whether hundreds of points cost less than a run of the full model.
  [[nodiscard]] virtual bool cheap() const { return false; }
  /// Refines an approximate model at a point until its error is small against the noise.
  virtual void sharpen(const Vector& /*point*/) {}

  Noise noise;
};

/// A point with its residuals and their slopes, before whitening.
struct Solution {
  Vector point;
  Vector residuals;
  Matrix slopes;
  double cost = 0;  ///< The sum of the squared whitened residuals and prior residuals.
  bool settled = true;
};

/// The least-squares point within the ranges, by MINPACK's Levenberg-Marquardt method. It stops
/// once it could lower the cost by no more than `tolerance`. Throws WorkError if the model fails at
/// the start.
[[nodiscard]] Solution minimise(Misfit& misfit, const Parameters& parameters, const Vector& start,
                                double tolerance = 1e-5);

/// Like minimise, but also estimates the model discrepancy, as the smallest that explains the
/// remaining misfit.
[[nodiscard]] Solution minimise_with_model_error(Misfit& misfit, const Parameters& parameters,
                                                 const Vector& start);

/// The inverse of S'S + diag(precisions), for whitened slopes S.
[[nodiscard]] Matrix covariance_of(const Matrix& slopes, const Vector& precisions);

}  // namespace fieldcast::updating
