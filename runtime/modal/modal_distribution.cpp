#include "runtime/modal/modal_distribution.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fieldcast {
namespace {

/// How far loads within the band move a mode from its static deflection, as a multiple of that.
double dynamic_share(double eigenvalue, double band) {
  constexpr double resonance = 3;
  const double highest = std::pow(2 * std::numbers::pi * band, 2);
  return eigenvalue > highest ? std::min(resonance, highest / (eigenvalue - highest)) : resonance;
}

}  // namespace

ModalDistribution::ModalDistribution(const ModalSystem& system) : mean_(system.modes.size()) {
  constexpr double unknown_load = 0.1;
  const auto count = size();
  const auto inputs = system.drives().size();
  const auto eigenvalues = system.modes.eigenvalues();
  // A rigid-body mode has no stiffness, so it is treated as far softer than any elastic mode.
  const auto elastic =
      std::find_if(eigenvalues.begin(), eigenvalues.end(), [](double e) { return e > 0; });
  const double softest = elastic == eigenvalues.end() ? 1 : 1e-4 * *elastic;
  const auto flexibility = [&](std::size_t i) { return 1 / std::max(eigenvalues[i], softest); };

  std::vector<double> middles;
  std::vector<double> forces(count);
  middles.reserve(inputs);
  deviations_.resize((inputs + count) * count);
  for (std::size_t j = 0; j < inputs; ++j) {
    const auto& input = system.drives()[j];
    middles.push_back((input.low + input.high) / 2);
    for (std::size_t i = 0; i < count; ++i) {
      const double force = (input.high - input.low) / 2 * system.loads[j * count + i];
      deviations_[j * count + i] = force * flexibility(i);
      forces[i] = std::hypot(forces[i], force);
    }
  }
  system.forces(middles, mean_);
  const double greatest =
      *std::max_element(forces.begin(), forces.begin() + static_cast<std::ptrdiff_t>(system.kept));
  // The unknown load is split among the residual vectors, so that their number does not matter.
  const double shared = std::sqrt(2 / static_cast<double>(system.shapes_per_load));
  for (std::size_t i = 0; i < count; ++i) {
    const double unknown = unknown_load * greatest * (i < system.kept ? 1 : shared);
    mean_[i] *= eigenvalues[i] > 0 ? flexibility(i) : 0;
    deviations_[(inputs + i) * count + i] =
        flexibility(i) *
        std::hypot(dynamic_share(eigenvalues[i], system.band) * forces[i], unknown);
  }
}

double ModalDistribution::variance(std::span<const double> rows) const {
  double sum = 0;
  for (std::size_t row = 0; row < rows.size(); row += size())
    for (std::size_t start = 0; start < deviations_.size(); start += size())
      sum += std::pow(product_sum(rows.subspan(row, size()), &deviations_[start]), 2);
  return sum;
}

// Potter's square-root update, which cannot make a variance negative however small the noise.
ModalDistribution::Gain ModalDistribution::observe(std::span<const double> gauge, double noise) {
  Gain gain{std::vector<double>(size()), variance(gauge) + noise * noise};
  if (gain.variance == 0) return gain;
  for (std::size_t start = 0; start < deviations_.size(); start += size()) {
    const double seen = product_sum(gauge, &deviations_[start]);
    for (std::size_t i = 0; i < size(); ++i)
      gain.shift[i] += deviations_[start + i] * seen / gain.variance;
  }
  const double share = 1 / (1 + noise / std::sqrt(gain.variance));
  for (std::size_t start = 0; start < deviations_.size(); start += size()) {
    const double seen = product_sum(gauge, &deviations_[start]);
    for (std::size_t i = 0; i < size(); ++i) deviations_[start + i] -= share * seen * gain.shift[i];
  }
  return gain;
}

}  // namespace fieldcast
