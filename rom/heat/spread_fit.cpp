#include "rom/heat/spread_fit.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/response.hpp"
#include "surrogate/calibration.hpp"

namespace fieldcast::rom {

ErrorIndicators::Weights fit_spread(std::span<const ErrorSample> samples, double least_sd) {
  constexpr std::size_t count = ErrorIndicators::count;
  const auto variance = [&](const ErrorSample& sample, const ErrorIndicators::Weights& weights) {
    return sample.indicators.variance(weights) + least_sd * least_sd + 1e-100;
  };

  // The weight that each indicator would have if it were the only one.
  ErrorIndicators::Weights alone{};
  for (std::size_t k = 0; k < count; ++k) {
    double errors = 0, indicators = 0;
    for (const auto& sample : samples) {
      errors += sample.error * sample.error;
      indicators += sample.indicators.values[k] * sample.indicators.values[k];
    }
    alone[k] = indicators > 0 ? errors / indicators : 0;
  }

  // Multiplicative updates of the variance components, which raise the likelihood. Each weight has
  // a floor, since a few histories cannot show that an indicator never matters.
  auto weights = alone;
  for (int round = 0; round < 200; ++round) {
    ErrorIndicators::Weights seen{}, expected{};
    for (const auto& sample : samples) {
      const double whole = variance(sample, weights);
      for (std::size_t k = 0; k < count; ++k) {
        const double share = sample.indicators.values[k] * sample.indicators.values[k] / whole;
        expected[k] += share;
        seen[k] += share * sample.error * sample.error / whole;
      }
    }
    for (std::size_t k = 0; k < count; ++k)
      if (expected[k] > 0)
        weights[k] = std::max(weights[k] * std::sqrt(seen[k] / expected[k]), 0.02 * alone[k]);
  }

  // The margin allows for the correlation of errors within a history.
  constexpr double margin = 1.5, worst_score = 3;
  std::vector<double> scores{0};
  for (const auto& sample : samples)
    scores.push_back(sample.error / std::sqrt(variance(sample, weights)));
  const double factor = margin * std::max(quantile_of(scores, 0.98) / interval_reach,
                                          std::ranges::max(scores) / worst_score);
  for (double& weight : weights) weight *= factor * factor;
  return weights;
}

}  // namespace fieldcast::rom
