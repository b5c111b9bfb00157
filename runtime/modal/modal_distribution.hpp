#pragma once

#include <span>
#include <vector>

#include "runtime/modal/modal_system.hpp"

namespace fieldcast {

/// A Gaussian distribution of a structure's modal coordinates at one instant, updated as in a
/// Kalman filter. A gauge is given as the row of its readings in each mode.
class ModalDistribution {
 public:
  /// The prior: the static deflection under loads within their ranges, a resonance of a few times
  /// that in each mode, and a smaller load of unknown position on all modes.
  explicit ModalDistribution(const ModalSystem& system);

  [[nodiscard]] std::span<const double> prior_mean() const { return mean_; }
  /// A square root of the covariance: each row is an independent deviation from the mean.
  [[nodiscard]] std::span<const double> deviations() const { return deviations_; }
  [[nodiscard]] std::size_t size() const { return mean_.size(); }

  /// The variance of a gauge's true value. Several rows give the sum of their variances.
  [[nodiscard]] double variance(std::span<const double> rows) const;

  /// The Kalman gain of a reading, and the variance of its innovation.
  struct Gain {
    std::vector<double> shift;
    double variance = 0;
  };
  /// Narrows the distribution by a gauge whose readings have that standard deviation.
  Gain observe(std::span<const double> gauge, double noise);

 private:
  std::vector<double> mean_;
  std::vector<double> deviations_;
};

/// The noise that is assumed of a gauge, as a share of the greatest spread among those of its kind.
inline constexpr double usual_gauge_noise = 0.01;

/// The sum of the products of `a` and as many of `b`.
[[nodiscard]] inline double product_sum(std::span<const double> a, const double* b) {
  double sum = 0;
  for (const double value : a) sum += value * *b++;
  return sum;
}

}  // namespace fieldcast
