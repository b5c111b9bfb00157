#include "rom/heat/spread_fit.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/response.hpp"
#include "surrogate/calibration.hpp"

namespace fieldcast::rom {

ErrorIndicators::Weights fit_spread(std::span<const Miss> misses, double least_sd) {
  constexpr std::size_t count = ErrorIndicators::count;
  const auto variance = [&](const Miss& miss, const ErrorIndicators::Weights& weights) {
    return miss.signs.variance(weights) + least_sd * least_sd + 1e-100;
  };

  // What each weight would be, were its sign the only one.
  ErrorIndicators::Weights alone{};
  for (std::size_t k = 0; k < count; ++k) {
    double errors = 0, signs = 0;
    for (const auto& miss : misses) {
      errors += miss.error * miss.error;
      signs += miss.signs.values[k] * miss.signs.values[k];
    }
    alone[k] = signs > 0 ? errors / signs : 0;
  }

  // Each update of these variance components raises the likelihood. No sign is dropped altogether,
  // since a few histories cannot show that it never matters.
  auto weights = alone;
  for (int round = 0; round < 200; ++round) {
    ErrorIndicators::Weights seen{}, expected{};
    for (const auto& miss : misses) {
      const double whole = variance(miss, weights);
      for (std::size_t k = 0; k < count; ++k) {
        const double share = miss.signs.values[k] * miss.signs.values[k] / whole;
        expected[k] += share;
        seen[k] += share * miss.error * miss.error / whole;
      }
    }
    for (std::size_t k = 0; k < count; ++k)
      if (expected[k] > 0)
        weights[k] = std::max(weights[k] * std::sqrt(seen[k] / expected[k]), 0.02 * alone[k]);
  }

  // The instants of a history err alike, so they say less about new histories than their number
  // suggests. Hence the margin.
  constexpr double margin = 1.5, worst_score = 3;
  std::vector<double> scores{0};
  for (const auto& miss : misses) scores.push_back(miss.error / std::sqrt(variance(miss, weights)));
  const double factor = margin * std::max(quantile_of(scores, 0.98) / interval_reach,
                                          std::ranges::max(scores) / worst_score);
  for (double& weight : weights) weight *= factor * factor;
  return weights;
}

}  // namespace fieldcast::rom
