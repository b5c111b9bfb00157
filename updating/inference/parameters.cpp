#include "updating/inference/parameters.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fieldcast::updating {
namespace {

constexpr double widest_score = 6;
constexpr int score_steps = 600;
constexpr double score_step = 2 * widest_score / score_steps;

std::vector<double> tabulate_quantiles(const Distribution& prior) {
  std::vector<double> quantiles(score_steps + 1);
  for (int k = 0; k <= score_steps; ++k)
    quantiles[k] =
        prior.quantile(std::erfc((widest_score - k * score_step) / std::numbers::sqrt2) / 2);
  return quantiles;
}

double nominal_fraction(const Input& input) {
  return input.logarithmic ? std::log(input.nominal / input.low) / std::log(input.high / input.low)
                           : (input.nominal - input.low) / (input.high - input.low);
}

}  // namespace

Parameters::Parameters(std::span<const Input> inputs, const Options& options,
                       const std::set<std::size_t>& measured)
    : inputs_(inputs.begin(), inputs.end()) {
  const auto& named = options.parameters;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto& input = inputs[i];
    const bool is_named = std::find(named.begin(), named.end(), input.name) != named.end();
    const bool known = input.integer || measured.contains(i);
    if (is_named && known)
      throw InputError({.key = "update.parameters"}, "'{}' cannot be updated, as {}. Leave it out.",
                       input.name,
                       input.integer ? "it is a whole number" : "the measurements set it");
    if (known || (!is_named && !named.empty())) continue;
    places_.push_back(i);
    const auto prior = options.priors.find(input.name);
    quantiles_.push_back(prior == options.priors.end() ? std::vector<double>()
                                                       : tabulate_quantiles(prior->second));
  }
  if (places_.empty())
    throw InputError({},
                     "the study has no input to update. Add an [inputs.NAME] with a range for each "
                     "uncertain value, and use it in [model].");
  start_.resize(size());
  for (Eigen::Index i = 0; i < size(); ++i) start_[i] = nominal_fraction((*this)[i]);
}

std::vector<double> Parameters::inputs_at(const Vector& point) const {
  auto values = nominal_values(inputs_);
  // Keep nominal values exact, since a rounding difference would cost another solve.
  for (Eigen::Index i = 0; i < size(); ++i)
    if (point[i] != start_[i]) values[places_[i]] = (*this)[i].at(point[i]);
  return values;
}

double Parameters::slope(Eigen::Index i, double fraction) const {
  const auto& input = (*this)[i];
  return input.logarithmic ? input.at(fraction) * std::log(input.high / input.low)
                           : input.high - input.low;
}

Parameters::Pull Parameters::pull(Eigen::Index i, double fraction) const {
  constexpr double gentle = 0.1;
  const auto& quantiles = quantiles_[i];
  if (quantiles.empty()) return {gentle * (fraction - start_[i]), gentle};
  const double value = (*this)[i].at(fraction);
  const auto below = std::upper_bound(quantiles.begin() + 1, quantiles.end() - 1, value) - 1;
  const double rate = score_step / (below[1] - below[0]);
  return {static_cast<double>(below - quantiles.begin()) * score_step - widest_score +
              rate * (value - *below),
          rate * slope(i, fraction)};
}

Vector Parameters::precisions(const Vector& point) const {
  constexpr double of_even_prior = 12;
  Vector result(size());
  for (Eigen::Index i = 0; i < size(); ++i)
    result[i] = std::max(of_even_prior, std::pow(pull(i, point[i]).slope, 2));
  return result;
}

double Parameters::log_prior(const Vector& point) const {
  double sum = 0;
  for (Eigen::Index i = 0; i < size(); ++i) {
    if (quantiles_[i].empty()) continue;
    const auto [score, rate] = pull(i, point[i]);
    sum += std::log(rate) - score * score / 2;
  }
  return sum;
}

}  // namespace fieldcast::updating
