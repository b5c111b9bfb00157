#pragma once

#include <span>
#include <vector>

#include "runtime/modal/modal_system.hpp"

namespace fieldcast {

/// What is known of a structure's modal positions at one instant, as a normal distribution. A
/// gauge is the row of its readings in each mode.
class ShapeBelief {
 public:
  /// Before any reading: the static deflection under loads within their ranges, a resonance of a
  /// few times that in each mode, and a smaller load of unknown place on all of them.
  explicit ShapeBelief(const ModalSystem& system);

  [[nodiscard]] std::span<const double> prior_mean() const { return mean_; }
  /// Independent deviations from the mean, of one standard deviation each, row after row.
  [[nodiscard]] std::span<const double> deviations() const { return deviations_; }
  [[nodiscard]] std::size_t size() const { return mean_.size(); }

  /// Of a gauge's true value. Several rows give the sum of their variances.
  [[nodiscard]] double variance(std::span<const double> rows) const;

  /// How a reading moves the mean, for each unit by which it differs from the one expected, and
  /// the variance of that difference.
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
