#pragma once

#include <array>
#include <span>
#include <vector>

#include "updating/inference/parameters.hpp"

namespace fieldcast::updating {

/// What may part a model's result from one measured number, in the unit of their residual.
struct Datum {
  enum Kind { value, shape, damping };

  Kind kind = value;
  double sd = 1;     ///< Of the measurement.
  double scale = 1;  ///< What the model's own error is a multiple of.
  double weight = 1;
  double freedom = 1;     ///< How much of an independent measurement it is.
  double mesh_error = 0;  ///< Signed.
};

/// The covariance of the residuals. The mesh's error enters once as a bias that they all share, and
/// half of it again for each by itself.
struct Noise {
  std::vector<Datum> data;
  std::array<double, 3> model_error{};  ///< For each kind of datum.

  /// Turns columns of residuals, or of their slopes, into independent ones of unit variance.
  [[nodiscard]] Matrix whiten(Matrix columns) const;
};

/// A model's results less the measured ones.
class Misfit {
 public:
  virtual ~Misfit() = default;

  /// At each point; empty where the model fails.
  [[nodiscard]] virtual std::vector<Vector> residuals(std::span<const Vector> points) = 0;
  /// A column for each parameter. `residuals` are those at the point.
  [[nodiscard]] virtual Matrix slopes(const Vector& point, const Vector& residuals) = 0;

  /// Whether hundreds of points cost less than a run of the full model.
  [[nodiscard]] virtual bool cheap() const { return false; }
  /// Makes an approximate model as good at a point as the noise calls for.
  virtual void sharpen(const Vector& /*point*/) {}

  Noise noise;
};

/// A point with its residuals and their slopes, before whitening.
struct Solution {
  Vector point;
  Vector residuals;
  Matrix slopes;
  double cost = 0;  ///< The sum of the squares of the whitened residuals and the priors' pulls.
  bool settled = true;
};

/// The least-squares point within the ranges, by MINPACK's Levenberg-Marquardt method. It stops
/// once it could lower the cost by no more than `tolerance`. Throws WorkError if the model fails at
/// the start.
[[nodiscard]] Solution minimise(Misfit& misfit, const Parameters& parameters, const Vector& start,
                                double tolerance = 1e-5);

/// Like minimise, but also finds the model's own error: the least that explains what misfit
/// remains.
[[nodiscard]] Solution minimise_with_model_error(Misfit& misfit, const Parameters& parameters,
                                                 const Vector& start);

/// The inverse of S'S + diag(precisions), for whitened slopes S.
[[nodiscard]] Matrix covariance_of(const Matrix& slopes, const Vector& precisions);

}  // namespace fieldcast::updating
