#include "updating/inference/posterior.hpp"

#include <algorithm>
#include <cmath>

#include "updating/inference/emulator.hpp"

namespace fieldcast::updating {
namespace {

class PosteriorSampler {
 public:
  PosteriorSampler(Misfit& misfit, const Parameters& parameters, const Solution& solution,
                   std::uint64_t seed)
      : misfit_(misfit),
        parameters_(parameters),
        centre_(solution.point),
        covariance_(covariance_of(misfit.noise.whiten(solution.slopes),
                                  parameters.precisions(solution.point))),
        emulator_(parameters, misfit.noise, solution),
        seed_(seed),
        steps_(2 * static_cast<int>(parameters.size()) + 2) {}

  Posterior sample(int count) {
    train();
    // Slow chains get more steps between their samples, within a bound on the work.
    constexpr double most_steps = 1e7;
    auto chains = start_chains(1);
    for (int steps = steps_;; steps *= 4) {
      posterior_.points = chains.sample(count, steps);
      if (mixed(count) || 4.0 * steps * count > most_steps) break;
      chains.adapt(posterior_.points);
    }
    if (!mixed(count))
      posterior_.warnings.emplace_back(
          "The chains have not mixed well, so the intervals are rough. Update fewer parameters, or "
          "give priors to those that the data cannot separate.");
    return std::move(posterior_);
  }

 private:
  /// A `temperature` above one flattens the likelihood.
  Chains start_chains(double temperature) {
    return {[this, temperature](const Vector& point) {
              return parameters_.log_prior(point) - emulator_.squares(point) / (2 * temperature);
            },
            centre_, covariance_, RandomStream(seed_, "posterior", streams_++)};
  }

  void train() {
    constexpr double good_error = 0.15;
    constexpr double poor_error = 0.4;
    constexpr double temperature = 1.5;  // So that the tails are checked too.
    const auto size = static_cast<int>(parameters_.size());
    const int most = std::min(500, (misfit_.cheap() ? 60 : 20) * (size + 2));
    int count = misfit_.cheap() ? 4 * size + 12 : 2 * size + 4;
    do {
      check_and_learn(start_chains(temperature).sample(count, 10 * steps_));
      count += count / 3;
    } while (posterior_.emulation_error > good_error && posterior_.model_points + count <= most);
    if (posterior_.emulation_error > poor_error)
      posterior_.warnings.emplace_back(
          "The model is too rough over the posterior to be emulated closely, so the intervals are "
          "approximate. Narrow the ranges, or add measurements.");
    if (failures_ > 0)
      posterior_.warnings.push_back(
          fmt::format("The model failed at {} of {} samples of the posterior, which does not "
                      "allow for that. Narrow the ranges.",
                      failures_, posterior_.model_points));
  }

  void check_and_learn(const Matrix& samples) {
    std::vector<Vector> points;
    points.reserve(samples.rows());
    for (const auto& row : samples.rowwise()) misfit_.sharpen(points.emplace_back(row));
    auto residuals = misfit_.residuals(points);
    posterior_.model_points += static_cast<int>(points.size());
    for (auto k = std::ssize(points); k-- > 0;) {
      if (residuals[k].size() > 0) continue;
      points.erase(points.begin() + k);
      residuals.erase(residuals.begin() + k);
      ++failures_;
    }
    double sum = 0;
    for (std::size_t k = 0; k < points.size(); ++k)
      sum += std::pow(
          (misfit_.noise.whiten(residuals[k]).squaredNorm() - emulator_.squares(points[k])) / 2, 2);
    posterior_.emulation_error =
        points.empty() ? INFINITY : std::sqrt(sum / static_cast<double>(points.size()));
    emulator_.learn(points, residuals);
  }

  bool mixed(int count) {
    posterior_.mixing.clear();
    for (const auto& column : posterior_.points.colwise())
      posterior_.mixing.push_back(mixing_of(column));
    return std::all_of(posterior_.mixing.begin(), posterior_.mixing.end(), [&](const Mixing& one) {
      return one.r_hat < 1.01 + 5.0 / count && one.effective_size > std::min(400.0, count / 5.0);
    });
  }

  Misfit& misfit_;
  const Parameters& parameters_;
  Vector centre_;
  Matrix covariance_;
  ResidualEmulator emulator_;
  std::uint64_t seed_;
  std::uint64_t streams_ = 0;
  int steps_;
  int failures_ = 0;
  Posterior posterior_;
};

}  // namespace

Posterior sample_posterior(Misfit& misfit, const Parameters& parameters, const Solution& solution,
                           int count, std::uint64_t seed) {
  return PosteriorSampler(misfit, parameters, solution, seed).sample(count);
}

}  // namespace fieldcast::updating
