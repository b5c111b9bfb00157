#include "surrogate/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/response.hpp"

namespace fieldcast {

double quantile_of(std::vector<double> values, double share) {
  const auto rank = static_cast<std::size_t>(std::ceil(share * static_cast<double>(values.size())));
  const auto found = values.begin() + (std::clamp(rank, std::size_t{1}, values.size()) - 1);
  std::nth_element(values.begin(), found, values.end());
  return *found;
}

double margin_for_few_runs(double count) { return 1 + 7 / std::max(count, 15.0); }

double calibration_factor(const std::vector<double>& scores) {
  const auto count = static_cast<double>(scores.size());
  // Split conformal prediction: a new score falls below the k-th of n with probability k / (n + 1).
  // One more rank allows for correlation between the errors of neighbouring runs.
  const double share = (0.95 * (count + 1) + 1) / count;
  const double conformal = quantile_of(scores, share) / interval_reach;
  const double margin = margin_for_few_runs(count);
  if (0.95 * (count + 1) <= count) return margin * conformal;
  // With too few scores for that quantile, use Student's t, by its series in 1 / n.
  const double rms =
      std::sqrt(std::inner_product(scores.begin(), scores.end(), scores.begin(), 0.0) / count);
  return margin * std::max({conformal, rms * (1 + 1.21 / count + 1.9 / (count * count)), 1.0});
}

Accuracy measure_accuracy(std::span<const HeldOut> held_out, double deviation) {
  Accuracy accuracy;
  for (const auto& [run, actual, predicted] : held_out) {
    const double error = std::abs(predicted.mean - actual);
    accuracy.rmse += error * error;
    accuracy.max_error = std::max(accuracy.max_error, error);
    if (actual != 0)
      accuracy.max_relative_error = std::max(accuracy.max_relative_error, error / std::abs(actual));
    accuracy.coverage += actual >= predicted.low && actual <= predicted.high ? 1 : 0;
  }
  const auto count = static_cast<double>(held_out.size());
  accuracy.rmse = std::sqrt(accuracy.rmse / count);
  accuracy.relative_rmse = deviation > 0 ? accuracy.rmse / deviation : 0;
  accuracy.coverage /= count;
  return accuracy;
}

}  // namespace fieldcast
