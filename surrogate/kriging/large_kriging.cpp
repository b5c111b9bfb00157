#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/error.hpp"
#include "runtime/parallel/threads.hpp"
#include "surrogate/dense.hpp"
#include "surrogate/fit.hpp"
#include "surrogate/kriging/correlation.hpp"
#include "surrogate/kriging/kriging.hpp"
#include "surrogate/kriging/tuning.hpp"

namespace fieldcast {
namespace {

using dense::Matrix;
using dense::Vector;

constexpr std::size_t most_centres = 2000;
constexpr std::size_t most_held_out = 2000;
constexpr std::size_t tuning_rows = 1000;
constexpr std::size_t local_rows = 48;

/// Fits the weights of a process's centres to any number of samples (subset of regressors).
/// Correlations are whitened before they are squared, which keeps the small directions accurate.
class CentreRegression {
 public:
  explicit CentreRegression(GaussianProcess process)
      : process_(std::move(process)),
        size_(static_cast<Eigen::Index>(process_.centres.length())),
        sums_(Matrix::Zero(size_ + 1, size_ + 1)) {
    std::fill(process_.weights.begin(), process_.weights.end(), 0.0);
    const Matrix correlations = correlation_matrix(process_.kernel, process_.centres);
    for (double jitter = 1e-12;; jitter *= 10) {
      whitener_ = correlations;
      whitener_.diagonal().array() += jitter;
      if (dense::cholesky(whitener_)) break;
    }
    dense::invert_upper(whitener_);
  }

  void add(const Samples& samples, int threads) {
    // A fixed number of parts, summed in order, gives the same result on any number of threads.
    constexpr std::size_t parts = 8, block = 512;
    std::vector<Matrix> sums(parts, Matrix::Zero(size_ + 1, size_ + 1));
    parallel_for(parts, threads, [&](std::size_t part) {
      for (auto first = part * block; first < samples.size(); first += parts * block)
        dense::add_square(sums[part], features(samples, first, block), 1);
    });
    for (const auto& sum : sums) sums_ += sum;
    count_ += static_cast<double>(samples.size());
  }

  [[nodiscard]] GaussianProcess solve() const {
    // The variance that the centres cannot represent is added to the nugget.
    const double missed = std::max(0.0, 1 - sums_.diagonal().head(size_).sum() / count_);
    Matrix system;
    for (double ridge = process_.nugget + missed;; ridge *= 10) {
      system = sums_.topLeftCorner(size_, size_);
      system.diagonal().array() += ridge;
      if (dense::cholesky(system)) break;
    }
    Vector weights = sums_.col(size_).head(size_);
    dense::solve_factorised(system, weights);
    auto process = process_;
    Eigen::Map<Vector>(process.weights.data(), size_) =
        whitener_.triangularView<Eigen::Upper>() * weights;
    return process;
  }

 private:
  /// A column for each sample: its whitened correlations, then its residual from the trend.
  [[nodiscard]] Matrix features(const Samples& samples, std::size_t first, std::size_t most) const {
    const auto count = std::min(most, samples.size() - first);
    const auto warp = process_.output.unwarp.inverse();
    Workspace work(process_.extents());
    Matrix columns(size_ + 1, count);
    for (std::size_t i = 0; i < count; ++i) {
      columns(size_, i) = warp(samples.values[first + i]) -
                          process_.latent(samples.point(first + i), work.features[0], work);
      std::copy_n(work.features[0], size_, &columns(0, i));
    }
    columns.topRows(size_) = dense::upper_transposed_product(whitener_, columns.topRows(size_));
    return columns;
  }

  GaussianProcess process_;
  Eigen::Index size_;
  Matrix whitener_;
  Matrix sums_;
  double count_ = 0;
};

Samples residuals_of(const GaussianProcess& process, Samples samples, int threads) {
  constexpr std::size_t block = 1024;
  parallel_for((samples.size() + block - 1) / block, threads, [&](std::size_t task) {
    Workspace work(process.extents());
    for (auto i = task * block; i < std::min(samples.size(), (task + 1) * block); ++i)
      samples.values[i] -= process.mean(samples.point(i), work);
  });
  samples.multi_fidelity = false;
  return samples;
}

/// Tunes a kernel on a few tight clusters of samples, which show how it behaves at short range.
GaussianProcess tune_locally(const Samples& samples) {
  constexpr std::size_t clusters = 12;
  const NeighbourTree tree(samples.points, samples.inputs);
  std::vector<Neighbour> nearest(local_rows);
  std::set<std::size_t> rows;
  double radius = 1e-6;
  for (std::size_t cluster = 0; cluster < clusters; ++cluster) {
    tree.find(samples.point(cluster), nearest);
    for (const auto& neighbour : nearest) rows.insert(neighbour.index);
    radius += std::sqrt(nearest.back().squared_distance) / clusters;
  }
  const auto clustered = samples.subset(std::vector(rows.begin(), rows.end()));
  std::optional<Candidate> best;
  for (const char* name : {"gaussian", "matern52", "matern32"}) {
    auto start =
        Candidate({profile_named(name)}, clustered).set(Role::log_scale, std::log(2 / radius));
    auto tuned = tune(start.set(Role::log_nugget, -3), clustered);
    if (!best || tuned.loss < best->loss) best = std::move(tuned);
  }
  return condition(*best, clustered, false);
}

LocalProcess local_process(const GaussianProcess& shape, const Samples& residuals) {
  Workspace work(shape.extents());
  std::vector<double> coordinates;
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    shape.input.apply(residuals.point(i), work);
    coordinates.insert(coordinates.end(), work.coordinates.begin(), work.coordinates.end());
  }
  return {shape.input,      shape.kernel, NeighbourTree(std::move(coordinates), shape.kernel.axes),
          residuals.values, local_rows,   shape.variance,
          shape.nugget};
}

}  // namespace

ResponseFit fit_large_kriging(Samples samples, const FitOptions& options) {
  samples.noise.clear();  // With so many samples, the fitted nugget estimates the noise.
  const auto order = shuffled_rows(samples.size(), options.seed, "large");
  const auto kept = samples.size() - std::min(most_held_out, samples.size() / 5);
  const auto first = [&](std::size_t count) {
    return samples.subset({order.data(), std::min({count, kept, options.exact_limit})});
  };
  const auto chosen = select_members(first(tuning_rows), options).members[0];
  const auto centres = first(most_centres);
  CentreRegression regression(condition(chosen, centres, false));

  ResponseFit fit{.response = {.shares = {1}},
                  .description = fmt::format("kriging on {} centres ({}), with local detail",
                                             centres.size(), chosen.recipe.describe()),
                  .held_out_rows = {order.data() + kept, order.data() + order.size()}};
  auto& response = fit.response;
  const auto training = samples.subset({order.data(), kept});
  regression.add(training, options.threads);
  response.members = {regression.solve()};
  const auto residuals = residuals_of(response.members[0], training, options.threads);
  const auto shape = tune_locally(residuals);
  response.detail = local_process(shape, residuals);

  Workspace work(response.extents());
  for (const auto row : fit.held_out_rows) {
    std::copy_n(samples.point(row), samples.inputs, work.units[0]);
    response.moments(1, work, &fit.held_out.emplace_back());
  }

  regression.add(samples.subset(fit.held_out_rows), options.threads);
  response.members = {regression.solve()};
  response.detail =
      local_process(shape, residuals_of(response.members[0], samples, options.threads));
  return fit;
}

}  // namespace fieldcast
