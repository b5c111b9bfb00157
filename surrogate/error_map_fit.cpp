#include "surrogate/error_map_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "surrogate/calibration.hpp"
#include "surrogate/sobol_sequence.hpp"

namespace fieldcast {
namespace {

constexpr std::size_t most_map_sites = 512;
/// Keeps the likelihood finite where an error is zero.
constexpr double least_score = 1e-4;

/// The leave-one-out negative log likelihood of the errors. The Laplace distribution makes it
/// robust to outliers.
double map_loss(const ErrorMap& map, const Samples& scores) {
  double loss = 0;
  for (std::size_t i = 0; i < map.sites.length(); ++i) {
    const double sd = std::sqrt(map.at(scores.point(i), i).factor / 2);
    loss += std::log(sd) + std::sqrt(map.scores[i]) / sd;
  }
  return loss;
}

/// Chooses the smoothing lengths by grid search: one for all axes, then each axis in turn.
void choose_lengths(ErrorMap& map, const Samples& scores) {
  constexpr double least_gain = 1;
  double best = map_loss(map, scores);
  const auto attempt = [&](std::vector<double> precisions) {
    std::swap(map.precisions, precisions);
    if (const double loss = map_loss(map, scores); loss < best - least_gain)
      best = loss;
    else
      map.precisions = std::move(precisions);
  };
  const auto axes = scores.inputs;
  for (const double precision : {2.0, 8.0, 32.0})
    attempt(std::vector(axes, precision / static_cast<double>(axes)));
  for (std::size_t axis = 0; axis < axes; ++axis) {
    for (const double precision : {0.0, 2.0, 8.0, 32.0}) {
      auto precisions = map.precisions;
      precisions[axis] = precision;
      attempt(std::move(precisions));
    }
  }
}

}  // namespace

ErrorMap fit_error_map(const Samples& scores) {
  const auto count = std::min(scores.size(), most_map_sites);
  ErrorMap map{.sites = Rows(scores.inputs, count),
               .scores = AlignedVector(padded(count)),
               .squares = AlignedVector(padded(count)),
               .reaches = AlignedVector(padded(count)),
               .precisions = std::vector<double>(scores.inputs)};
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t axis = 0; axis < scores.inputs; ++axis)
      map.sites[axis][i] = scores.point(i)[axis];
    map.scores[i] = std::max(scores.values[i], least_score);
  }
  map.level = std::reduce(map.scores.begin(), map.scores.end()) / static_cast<double>(count);
  choose_lengths(map, scores);
  // A site's own score applies up to halfway to the next site, or less far among many sites, where
  // smoothing is reliable.
  const double share = std::min(1.0, few_map_sites / static_cast<double>(scores.size())) / 4;
  for (std::size_t i = 0; i < count; ++i) map.reaches[i] = share * map.at(scores.point(i), i).gap;
  return map;
}

std::vector<double> leave_one_out_factors(const ErrorMap& map, const Samples& scores) {
  // Only the smoothed scores predict a left-out site, as no other site's own score reaches it.
  auto smooth = map;
  std::ranges::fill(smooth.reaches, 0);
  std::vector<double> factors(scores.size());
  for (std::size_t i = 0; i < scores.size(); ++i) factors[i] = smooth.at(scores.point(i), i).factor;
  return factors;
}

GapError fit_gap_error(const ErrorMap& map, std::size_t runs, double deviation) {
  constexpr std::size_t probes = 512;
  const auto axes = map.sites.count();
  const auto units = sobol_points(probes, axes, 1);
  std::vector<double> gaps(probes);
  for (std::size_t i = 0; i < probes; ++i) gaps[i] = map.at(&units[i * axes]).gap;
  // The 95th percentile that the median implies for evenly spread runs. It keeps one wide gap from
  // counting as typical.
  const double even =
      quantile_of(gaps, 0.5) * std::pow(std::log2(20), 2 / static_cast<double>(axes));
  return {.gap = std::min(quantile_of(gaps, 0.95), even),
          .sd = deviation / std::pow(static_cast<double>(runs), 2),
          .power = std::max(5.0, static_cast<double>(axes)),
          .most = deviation / 4};
}

}  // namespace fieldcast
