#include "surrogate/domain_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/random.hpp"
#include "surrogate/calibration.hpp"
#include "surrogate/dense.hpp"
#include "surrogate/hull.hpp"
#include "surrogate/kriging/tuning.hpp"

namespace fieldcast {
namespace {

using dense::Matrix;
using dense::Vector;
using Eigen::Index;

constexpr Index probe_count = 2000;
constexpr std::size_t most_labelled = 1000;
/// In more dimensions a convex hull excludes too many ordinary points, so hulls are taken of pairs
/// of inputs.
constexpr Index most_hull_dimensions = 3;

/// Points as they would lie if the inputs were independent: each input from another random run.
Matrix independent_probes(const Matrix& points, std::uint64_t seed) {
  RandomStream random(seed, "probes");
  Matrix probes(points.rows(), probe_count);
  for (auto probe : probes.colwise())
    for (Index k = 0; k < points.rows(); ++k) probe[k] = points(k, random.below(points.cols()));
  return probes;
}

/// Whether a region with this share of the probes is too large to be empty of runs by chance.
bool is_really_empty(double share, Index runs) {
  return share > 0.01 && share * static_cast<double>(runs) > 7 + std::log(runs);
}

/// Adds the facets of the hull over `axes` that cut off a really empty region.
void add_facets(const Matrix& points, const Matrix& probes, const std::vector<Index>& axes,
                std::vector<double>& facets) {
  const Matrix own = points(axes, Eigen::all), others = probes(axes, Eigen::all);
  std::vector<bool> cut_off(probe_count);
  for (const auto& normal : hull_normals({own.data(), own.data() + own.size()}, axes.size())) {
    const Eigen::Map<const Matrix> direction(normal.data(), own.rows(), 1);
    Vector heights = dense::transposed_product(own, direction);
    // New points overshoot the outermost by about as much as it overshoots the next few.
    const auto inner = heights.begin() + std::min<Index>(4 * own.rows(), heights.size() / 5);
    std::partial_sort(heights.begin(), inner + 1, heights.end(), std::greater());
    const double limit = 2 * heights[0] - *inner + 1e-6;

    const Vector probe_heights = dense::transposed_product(others, direction);
    const auto outside = static_cast<double>((probe_heights.array() > heights[0] + 1e-6).count());
    if (!is_really_empty(outside / probe_count, points.cols())) continue;
    bool adds_something = false;
    for (Index i = 0; i < probe_count; ++i)
      if (probe_heights[i] > limit && !cut_off[i]) cut_off[i] = adds_something = true;
    if (!adds_something) continue;
    std::vector<double> facet(points.rows() + 1);
    for (std::size_t k = 0; k < axes.size(); ++k) facet[axes[k]] = normal[k];
    facet.back() = limit;
    facets.insert(facets.end(), facet.begin(), facet.end());
  }
}

/// The distance from each point in `from`, up to `probe_count` of them, to its nearest neighbour in
/// `rows`. With `skip` it is to the second nearest, for points that are themselves in `rows`.
std::vector<double> nearest_distances(const NeighbourTree& rows, const Matrix& from, bool skip) {
  std::vector<double> distances;
  std::vector<Neighbour> nearest(skip ? 2 : 1);
  for (Index i = 0; i < std::min(from.cols(), probe_count); ++i) {
    rows.find(&from(0, i), nearest);
    distances.push_back(std::sqrt(nearest.back().squared_distance));
  }
  return distances;
}

/// Half the spacing of each input's distinct levels. Points between levels count as supported.
Vector half_gaps(const Matrix& points) {
  Vector gaps(points.rows());
  for (Index k = 0; k < points.rows(); ++k) {
    const std::set<double> levels(points.row(k).begin(), points.row(k).end());
    gaps[k] = 0.5 / std::max(1.0, static_cast<double>(levels.size()) - 1);
  }
  return gaps;
}

void add_distance_test(const Matrix& points, const Matrix& probes, DataSupport& support) {
  const auto size = points.rows();
  Matrix whitener = 1e-6 * Matrix::Identity(size, size);
  dense::add_square(whitener, points.colwise() - points.rowwise().mean(),
                    1 / static_cast<double>(points.cols()));
  if (!dense::cholesky(whitener)) return;
  dense::invert_upper(whitener);
  whitener.triangularView<Eigen::StrictlyLower>().setZero();

  const Matrix whitened = dense::transposed_product(whitener, points);
  NeighbourTree rows({whitened.data(), whitened.data() + whitened.size()}, size);
  const double reach = std::hypot(1.5 * quantile_of(nearest_distances(rows, whitened, true), 0.99),
                                  (half_gaps(points).asDiagonal() * whitener).norm());
  const auto distances =
      nearest_distances(rows, dense::transposed_product(whitener, probes), false);
  const auto beyond = std::count_if(distances.begin(), distances.end(),
                                    [&](double distance) { return distance > reach; });
  const double share = static_cast<double>(beyond) / probe_count;
  if (share < 0.03 || !is_really_empty(share, points.cols())) return;
  support.decorrelation.assign(whitener.data(), whitener.data() + whitener.size());
  support.rows = std::move(rows);
  support.reach = reach;
}

}  // namespace

DataSupport find_support(const Samples& runs, std::uint64_t seed) {
  DataSupport support;
  const auto size = static_cast<Index>(runs.inputs);
  if (size < 2) return support;
  const auto mixed = runs.subset(shuffled_rows(runs.size(), seed, "support"));
  const Matrix points = Eigen::Map<const Matrix>(mixed.points.data(), size, mixed.size());
  const auto probes = independent_probes(points, seed);
  if (size <= most_hull_dimensions) {
    std::vector<Index> axes(size);
    std::iota(axes.begin(), axes.end(), 0);
    add_facets(points, probes, axes, support.facets);
  } else {
    for (Index a = 0; a < size; ++a)
      for (Index b = 0; b < a; ++b) add_facets(points, probes, {a, b}, support.facets);
  }
  // With fewer runs than this, chance alone makes the inputs look correlated.
  if (points.cols() >= 5 * size) add_distance_test(points, probes, support);
  return support;
}

FailureRegion find_failures(const Samples& runs, std::uint64_t seed) {
  std::vector<std::size_t> failed, good;
  for (std::size_t row = 0; row < runs.size(); ++row)
    (runs.values[row] > 0 ? failed : good).push_back(row);
  if (failed.empty() || good.empty()) return {};

  FailureRegion failures{.runs = NeighbourTree(runs.subset(failed).points, runs.inputs)};
  const NeighbourTree good_runs(runs.subset(good).points, runs.inputs);
  for (const auto row : failed) {
    Neighbour nearest;
    good_runs.find(runs.point(row), {&nearest, 1});
    failures.radii.push_back(std::sqrt(nearest.squared_distance) / 2);
  }

  const auto rows = shuffled_rows(runs.size(), seed, "failures");
  const auto labelled = runs.subset({rows.data(), std::min(rows.size(), most_labelled)});
  const auto start = Candidate({profile_named("matern32")}, labelled).set(Role::log_nugget, -3);
  failures.rate = {.members = {condition(tune(start, labelled), labelled, false)}, .shares = {1}};
  return failures;
}

}  // namespace fieldcast
