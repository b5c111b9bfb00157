#include "campaign/designs/acquisition.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/surrogate/surrogate.hpp"

namespace fieldcast::campaign {
namespace {

/// What is unknown of one output at the candidates, and how much that matters at each.
class Ignorance {
 public:
  /// `sites` are in the kernel's coordinates: first the `known` runs, and then the candidates.
  Ignorance(const Kernel& kernel, double nugget, const std::vector<Point>& sites, std::size_t known)
      : count_(sites.size() - known), nugget_(nugget), covariance_(count_, count_) {
    Rows centres(kernel.axes, sites.size());
    for (std::size_t i = 0; i < sites.size(); ++i)
      for (std::size_t axis = 0; axis < kernel.axes; ++axis) centres[axis][i] = sites[i][axis];

    // The first columns of a Cholesky factor hold what the runs explain.
    AlignedVector prior(padded(sites.size()));
    Rows factor(sites.size(), known);
    for (std::size_t j = 0; j < known; ++j) {
      kernel.correlate(sites[j].data(), centres, sites.size(), prior.data());
      const double pivot =
          std::sqrt(std::max(0.0, prior[j] - dot(factor[j], factor[j], j)) + nugget);
      for (auto i = j + 1; i < sites.size(); ++i)
        factor[i][j] = (prior[i] - dot(factor[i], factor[j], j)) / pivot;
    }
    for (auto i = known; i < sites.size(); ++i) {
      kernel.correlate(sites[i].data(), centres, i + 1, prior.data());
      for (auto j = known; j <= i; ++j)
        covariance_[i - known][j - known] = covariance_[j - known][i - known] =
            prior[j] - dot(factor[i], factor[j], known);
    }
  }

  /// Makes the variance at each candidate stand for this squared error.
  void weigh(const std::vector<double>& squared_errors) {
    weights_.resize(padded(count_));
    for (std::size_t i = 0; i < count_; ++i) weights_[i] = squared_errors[i] / variance(i);
  }

  /// Adds what a run at each candidate would cut from the errors at all of them.
  void add_gains(std::vector<double>& gains) const {
    AlignedVector weighted(padded(count_));
    for (std::size_t i = 0; i < count_; ++i) {
      for (std::size_t j = 0; j < count_; ++j) weighted[j] = weights_[j] * covariance_[i][j];
      gains[i] += dot(weighted.data(), covariance_[i], count_) / variance(i);
    }
  }

  void assume_run_at(std::size_t candidate) {
    const std::vector<double> row(covariance_[candidate], covariance_[candidate] + count_);
    const double pivot = variance(candidate);
    for (std::size_t i = 0; i < count_; ++i) {
      const double share = row[i] / pivot;
      for (std::size_t j = 0; j < count_; ++j) covariance_[i][j] -= share * row[j];
    }
  }

 private:
  [[nodiscard]] double variance(std::size_t i) const {
    return std::max(0.0, covariance_[i][i]) + nugget_;
  }

  std::size_t count_;
  double nugget_;
  Rows covariance_;
  AlignedVector weights_;
};

/// Points in the coordinates of the kernel that has most say in a response.
std::vector<Point> kernel_sites(const Surrogate& surrogate, const Response& response,
                                std::span<const Point> points) {
  Workspace work(surrogate.extents());
  const auto& map = response.members[0].input;
  std::vector<Point> sites;
  for (const auto& point : points) {
    double* unit = work.units[0];
    surrogate.box.to_unit(point.data(), unit);
    if (response.cheap) unit[map.inputs() - 1] = response.cheap->scaled_mean(unit, work);
    map.apply(unit, work);
    sites.emplace_back(work.coordinates.data(), work.coordinates.data() + map.coordinates());
  }
  return sites;
}

/// By how much the nearest runs, when held out, were further off than the fit had thought. A
/// stationary process is blind to kinks and peaks, and this is what sees them.
double surprise_near(const Point& site, std::span<const Point> run_sites,
                     std::span<const HeldOut> held_out) {
  double sum = 0;
  double weights = 0;
  for (std::size_t i = 0; i < held_out.size(); ++i) {
    const auto& [run, actual, predicted] = held_out[i];
    const double weight = std::pow(squared_distance(site, run_sites[i]) + 1e-18, -4);
    sum += weight * std::pow((actual - predicted.mean) / predicted.sd, 2);
    weights += weight;
  }
  return sum / weights;
}

std::vector<Point> promising_candidates(const Space& space, const TrainingData& data,
                                        Predictor& predictor, std::size_t count,
                                        std::uint64_t seed) {
  std::vector<Point> taken;
  std::vector<Point> units;
  for (const auto& run : data.runs) units.push_back(space.to_unit(taken.emplace_back(run.inputs)));
  auto candidates = space.sample(count, seed, taken);
  std::erase_if(candidates, [&](const Point& point) {
    const auto unit = space.to_unit(point);
    std::pair<double, std::size_t> nearest(INFINITY, 0);
    for (std::size_t i = 0; i < units.size(); ++i)
      nearest = std::min(nearest, {squared_distance(unit, units[i]), i});
    return data.runs[nearest.second].outputs.empty() || predictor.check(point).status != Status::ok;
  });
  return candidates;
}

}  // namespace

std::vector<Point> best_batch(const Space& space, const TrainingData& data, const Fit& fit,
                              std::size_t count, std::uint64_t seed) {
  const auto surrogate = from_artifact(fit.artifact);
  Predictor predictor(fit.artifact);
  const auto candidates = promising_candidates(
      space, data, predictor, std::clamp<std::size_t>(4 * count, 1000, 2000), seed);
  if (candidates.empty()) return {};
  const auto outputs = data.outputs.size();
  std::vector<Estimate> estimates(candidates.size() * outputs);
  for (std::size_t i = 0; i < candidates.size(); ++i)
    predictor.predict(candidates[i], {&estimates[i * outputs], outputs});

  std::vector<Ignorance> ignorance;
  for (std::size_t output = 0; output < outputs; ++output) {
    const auto& response = surrogate.responses[output];
    if (response.members.empty() || response.detail || response.members[0].centres.length() == 0)
      continue;
    std::vector<Point> points;
    for (const auto& run : data.runs)
      if (!run.outputs.empty()) points.push_back(run.inputs);
    const auto known = points.size();
    points.insert(points.end(), candidates.begin(), candidates.end());
    const auto sites = kernel_sites(surrogate, response, points);

    const auto& held_out = fit.outputs[output].held_out;
    points.clear();
    for (const auto& each : held_out) points.push_back(data.runs[each.run].inputs);
    const auto held_sites = kernel_sites(surrogate, response, points);
    const auto& accuracy = fit.outputs[output].accuracy;
    const double deviation =
        accuracy.rmse > 0 ? accuracy.rmse / accuracy.relative_rmse : response.scale;
    std::vector<double> errors(candidates.size());
    for (std::size_t i = 0; i < errors.size(); ++i)
      errors[i] = std::pow(estimates[i * outputs + output].sd / deviation, 2) *
                  (0.1 + surprise_near(sites[known + i], held_sites, held_out));
    const auto& process = response.members[0];
    ignorance.emplace_back(process.kernel, std::max(process.nugget, 1e-13), sites, known)
        .weigh(errors);
  }

  std::vector<Point> batch;
  std::vector<double> start(candidates.size());
  while (!ignorance.empty() && batch.size() < std::min(count, candidates.size())) {
    auto gains = start;
    for (const auto& each : ignorance) each.add_gains(gains);
    const auto best = std::max_element(gains.begin(), gains.end()) - gains.begin();
    if (!(gains[best] >= 0)) break;
    for (auto& each : ignorance) each.assume_run_at(best);
    start[best] = -INFINITY;
    batch.push_back(candidates[best]);
  }
  return batch;
}

}  // namespace fieldcast::campaign
