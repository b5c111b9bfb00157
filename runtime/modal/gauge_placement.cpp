#include "runtime/modal/gauge_placement.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast {
namespace {

/// Every gauge that could be placed, and the search among them.
class GaugeSearch {
 public:
  GaugeSearch(const ModalSystem& system, const ModalFields& fields, const PlacementOptions& options)
      : size_(system.modes.size()), metric_(fields.stress_metric()), start_(system) {
    for (const auto& site : fields.sites())
      if (options.allowed(site.position))
        for (std::size_t axis = 0; axis < 3; ++axis)
          add_candidate(fields, site, axis, options.strain);
    noise = options.noise;
    for (std::size_t c = 0; c < candidates.size() && options.noise == 0; ++c)
      noise = std::max(noise, usual_gauge_noise * std::sqrt(start_.variance(row(c))));
    whole_ = field_variance(start_);
    for (const auto& gauge : options.fitted)
      start_.observe(system.sensors[gauge.output].rows, gauge.noise);
  }

  /// The candidate that removes the most variance, given those already `chosen`.
  [[nodiscard]] std::size_t best_beside(std::span<const std::size_t> chosen) const {
    // With the covariance P and the metric W, a gauge h removes h'PWPh / (h'Ph + noise²).
    std::vector<double> covariance(size_ * size_);
    const auto distribution = distribution_with(chosen);
    const auto deviations = distribution.deviations();
    for (std::size_t start = 0; start < deviations.size(); start += size_)
      for (std::size_t i = 0; i < covariance.size(); ++i)
        covariance[i] += deviations[start + i / size_] * deviations[start + i % size_];

    std::vector<double> shift(size_);
    std::size_t best = 0;
    double most = -1;
    for (std::size_t c = 0; c < candidates.size(); ++c) {
      for (std::size_t i = 0; i < size_; ++i)
        shift[i] = product_sum(row(c), &covariance[i * size_]);
      const double variance = product_sum(row(c), shift.data()) + noise * noise;
      const double removed = variance > 0 ? measure(shift) / variance : 0;
      // Ties in a symmetric body are broken by position, not by rounding or numbering.
      const bool is_better =
          std::abs(removed - most) <= 1e-3 * most ? reach_of(c) > reach_of(best) : removed > most;
      if (!is_better || std::find(chosen.begin(), chosen.end(), c) != chosen.end()) continue;
      best = c;
      most = removed;
    }
    return best;
  }

  [[nodiscard]] double remaining_error(std::span<const std::size_t> chosen) const {
    return whole_ > 0 ? std::sqrt(field_variance(distribution_with(chosen)) / whole_) : 0;
  }

  std::vector<PlacedGauge> candidates;
  double noise = 0;

 private:
  void add_candidate(const ModalFields& fields, const ModalFields::Site& site, std::size_t axis,
                     bool strain) {
    // A strain gauge lies in the surface, as near to an axis as it can.
    const double across = strain ? site.normal[axis] : 0;
    if (std::abs(across) > 0.72) return;
    std::array<double, 3> direction{};
    for (std::size_t i = 0; i < 3; ++i)
      direction[i] =
          ((i == axis ? 1 : 0) - across * site.normal[i]) / std::sqrt(1 - across * across);
    candidates.push_back({site.position, direction});
    rows_.resize(rows_.size() + size_);
    if (strain)
      fields.strain_row(site, direction, std::span(rows_).last(size_));
    else
      fields.displacement_row(site, axis, std::span(rows_).last(size_));
  }

  /// A coordinate along a direction that lies in no common plane of symmetry.
  [[nodiscard]] double reach_of(std::size_t candidate) const {
    const auto& [x, y, z] = candidates[candidate].position;
    return x + 0.6 * y + 0.35 * z;
  }

  [[nodiscard]] std::span<const double> row(std::size_t candidate) const {
    return {&rows_[candidate * size_], size_};
  }

  [[nodiscard]] ModalDistribution distribution_with(std::span<const std::size_t> chosen) const {
    auto distribution = start_;
    for (const auto candidate : chosen) distribution.observe(row(candidate), noise);
    return distribution;
  }

  [[nodiscard]] double measure(std::span<const double> shape) const {
    double sum = 0;
    for (std::size_t i = 0; i < size_; ++i)
      sum += shape[i] * product_sum(shape, &metric_[i * size_]);
    return sum;
  }

  [[nodiscard]] double field_variance(const ModalDistribution& distribution) const {
    double sum = 0;
    for (std::size_t start = 0; start < distribution.deviations().size(); start += size_)
      sum += measure(distribution.deviations().subspan(start, size_));
    return sum;
  }

  std::size_t size_;
  std::vector<double> metric_;
  ModalDistribution start_;
  std::vector<double> rows_;
  double whole_ = 0;
};

}  // namespace

Placement place_gauges(const ModalSystem& system, const ModalFields& fields,
                       const PlacementOptions& options) {
  constexpr int most_rounds = 5;
  const GaugeSearch search(system, fields, options);
  std::vector<std::size_t> chosen;
  while (chosen.size() < std::min(options.count, search.candidates.size()))
    chosen.push_back(search.best_beside(chosen));
  for (int round = 0; round < most_rounds; ++round) {
    const double before = search.remaining_error(chosen);
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      chosen.erase(chosen.begin());
      chosen.push_back(search.best_beside(chosen));
    }
    if (search.remaining_error(chosen) > 0.99 * before) break;
  }

  Placement placement{.noise = search.noise};
  for (std::size_t i = 0; i < chosen.size(); ++i)
    placement.gauges.emplace_back(search.candidates[chosen[i]]).remaining_error =
        search.remaining_error(std::span(chosen).first(i + 1));
  return placement;
}

}  // namespace fieldcast
