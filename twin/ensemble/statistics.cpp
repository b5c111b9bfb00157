#include "twin/ensemble/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "twin/equations/dense.hpp"

namespace fieldcast::twin {
namespace {

double t_factor(double freedom) {
  using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  if (!(freedom >= 1)) return NAN;
  return quantile(boost::math::students_t_distribution<double, InDoubles>(freedom), 0.975);
}

/// The independent values: each group's weighted mean of `value(member)`.
template <class Value>
std::vector<double> by_group(const OutputSample& sample, Value value) {
  std::vector<double> units(sample.values.size() / sample.group);
  for (std::size_t i = 0; i < units.size() * sample.group; ++i)
    units[i / sample.group] += (sample.weights.empty() ? 1 : sample.weights[i]) * value(i) /
                               static_cast<double>(sample.group);
  return units;
}

/// Subtracts the mean, and returns it. Equal values leave exact zeros.
double centre(std::vector<double>& values) {
  const double first = values[0];
  double mean = 0;
  for (double& value : values) mean += value -= first;
  mean /= static_cast<double>(values.size());
  for (double& value : values) value -= mean;
  return first + mean;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

double half_width(double sd, std::size_t count) {
  return t_factor(static_cast<double>(count) - 1) * sd / std::sqrt(static_cast<double>(count));
}

std::pair<double, double> OutputSample::mean(std::span<const Control> controls) const {
  auto units = by_group(*this, [this](std::size_t i) { return values[i]; });
  double mean = centre(units);
  const auto count = static_cast<double>(units.size());
  double leverage = 1 / count;

  // The least-squares fit to the controls, read where they equal their true means.
  if (const auto size = controls.size(); size > 0) {
    std::vector<std::vector<double>> columns;
    std::vector<double> offsets(size);
    std::vector<double> slopes(size);
    std::vector<double> gram(size * size);
    for (std::size_t j = 0; j < size; ++j) {
      columns.push_back(by_group(*this, [&](std::size_t i) { return controls[j].values[i]; }));
      offsets[j] = centre(columns[j]) - controls[j].mean;
      slopes[j] = dot(columns[j], units);
      for (std::size_t k = 0; k <= j; ++k)
        gram[j * size + k] = gram[k * size + j] = dot(columns[j], columns[k]);
    }
    auto pull = offsets;
    if (!solve_linear(gram, slopes) || !solve_linear(gram, pull))
      throw InputError({.key = "controls"},
                       "one does not vary, or follows from the others. Remove it.");
    mean -= dot(slopes, offsets);
    leverage += dot(pull, offsets);
    for (std::size_t j = 0; j < size; ++j)
      for (std::size_t i = 0; i < units.size(); ++i) units[i] -= slopes[j] * columns[j][i];
  }
  const double freedom = count - 1 - static_cast<double>(controls.size());
  return {mean, t_factor(freedom) * std::sqrt(dot(units, units) / freedom * leverage)};
}

double OutputSample::sd() const {
  const OutputSample singly{values, weights};
  const double middle = singly.mean().first;
  const auto squares =
      by_group(singly, [&](std::size_t i) { return std::pow(values[i] - middle, 2); });
  return std::sqrt(std::reduce(squares.begin(), squares.end()) /
                   (static_cast<double>(values.size()) - 1));
}

std::vector<Interval> OutputSample::percentiles(std::span<const double> percents) const {
  std::vector<std::pair<double, double>> sorted(values.size());
  const auto count = static_cast<double>(values.size());
  std::vector<Interval> intervals;
  intervals.reserve(percents.size());
  for (const double percent : percents) {
    // From the nearer end, where weights are the more exact: they need not add up to one.
    const double sign = percent > 50 ? -1 : 1;
    const double share = std::min(percent, 100 - percent) / 100;
    for (std::size_t i = 0; i < values.size(); ++i)
      sorted[i] = {sign * values[i], weights.empty() ? 1 : weights[i]};
    std::ranges::sort(sorted);
    const auto value_at = [&](double wanted) -> double {
      if (wanted <= 0) return -INFINITY;
      double left = wanted * count * (1 - 1e-12);
      for (const auto& [value, weight] : sorted)
        if ((left -= weight) <= 0) return value;
      return INFINITY;
    };
    const double value = value_at(share);
    auto below = by_group(*this, [&](std::size_t i) { return sign * values[i] <= value ? 1 : 0; });
    centre(below);
    const auto units = static_cast<double>(below.size());
    const double margin =
        half_width(std::sqrt(dot(below, below) / (units - 1)), below.size()) + 1 / count;
    const double near = sign * value_at(share - margin);
    const double far = sign * value_at(share + margin);
    intervals.push_back({sign * value, std::min(near, far), std::max(near, far)});
  }
  return intervals;
}

}  // namespace fieldcast::twin
