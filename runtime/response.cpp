#include "runtime/response.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast {

Moments blend(std::span<const double> shares, std::span<const Moments> members) {
  Moments result{0, members[0].variance};
  for (std::size_t m = 0; m < shares.size(); ++m) result.mean += shares[m] * members[m].mean;
  for (std::size_t m = 0; m < shares.size(); ++m)
    result.variance += shares[m] * std::pow(members[m].mean - result.mean, 2);
  return result;
}

double GapError::at(double squared_distance) const {
  if (sd == 0) return 0;
  const double ratio = squared_distance / gap;
  return std::min(most, sd * (0.01 * ratio + std::pow(ratio, power)));
}

Extents Response::extents() const {
  Extents extents;
  for (const auto& member : members) extents.include(member.extents());
  if (detail) extents.include(detail->extents());
  if (cheap) extents.include(cheap->extents());
  return extents;
}

double Response::scaled_mean(double* unit, Workspace& work) const {
  if (cheap) unit[cheap_input()] = cheap->scaled_mean(unit, work);
  double sum = 0;
  for (std::size_t m = 0; m < members.size(); ++m) sum += shares[m] * members[m].mean(unit, work);
  return detail ? sum + detail->moments(unit, work).mean : sum;
}

double Response::natural(double fitted) const {
  if (!logarithmic) return least ? std::max(fitted, *least) : fitted;
  // The mean of noisy runs lies above their median.
  const double own = scale * members[0].output.noise;
  return std::exp(fitted + std::min(own * own + noise * noise, 1.0) / 2);
}

double Response::mean(double* unit, Workspace& work) const {
  return natural(offset + scale * scaled_mean(unit, work));
}

Estimate Response::estimate(const Moments& moments) const {
  const double mean = natural(moments.mean), sd = std::sqrt(moments.variance);
  if (logarithmic) {
    const double reach = std::min(interval_reach * sd, 100.0);
    const double low = std::exp(moments.mean - reach);
    const double high = std::max(mean, std::exp(moments.mean + reach));
    return {mean, std::exp(moments.mean) * std::sinh(reach) / interval_reach, low, high};
  }
  if (!least) return estimate_of(mean, sd);
  // A fit that fell below the bound is known to be off by at least that much.
  auto bounded = estimate_of(mean, mean > moments.mean ? std::hypot(sd, mean - moments.mean) : sd);
  bounded.low = std::max(bounded.low, *least);
  return bounded;
}

bool Response::is_within_limit(const Estimate& estimate) const {
  return estimate.sd <= spread_limit &&
         (!logarithmic || estimate.sd / estimate.mean <= relative_spread_limit);
}

double Response::calibrated(double variance, const double* unit) const {
  constexpr double share_of_misses = 0.4, most_stretch = 3;
  const auto [factor, square, gap] = errors.at(unit);
  // Hyperparameters are taken as exact, which understates the variance most in extrapolation.
  const double stretch =
      variance > usual_variance ? std::min(std::sqrt(variance / usual_variance), most_stretch) : 1;
  // Except at a run, the variance is at least a fraction of the nearest cross-validation errors.
  const double missed =
      share_of_misses * share_of_misses * square * std::min(1.0, 30 * gap / gap_error.gap);
  return scale * scale * std::max(calibration * calibration * factor * stretch * variance, missed) +
         std::pow(gap_error.at(gap), 2);
}

void Response::moments(std::size_t count, Workspace& work, Moments* results) const {
  std::fill_n(results, count, Moments{offset, noise * noise});
  if (members.empty()) return;
  for (std::size_t i = 0; i < count; ++i) results[i].variance *= scatter.at(work.units[i]).factor;

  std::array<Moments, Whitener::group> group;
  if (cheap) {
    cheap->moments(count, work, group.data());
    for (std::size_t i = 0; i < count; ++i) {
      work.units[i][cheap_input()] = (group[i].mean - cheap->offset) / cheap->scale;
      results[i].variance += cheap_gain * cheap_gain * group[i].variance;
    }
  }
  if (!detail) members[0].moments(count, work, group.data());
  for (std::size_t i = 0; i < count; ++i) {
    std::array<Moments, most_members> each{group[i]};
    for (std::size_t m = detail ? 0 : 1; m < members.size(); ++m)
      each[m].mean = members[m].mean(work.units[i], work);
    auto scaled = blend(shares, each);
    if (detail) {
      const auto local = detail->moments(work.units[i], work);
      scaled = {scaled.mean + local.mean, local.variance};
    }
    results[i].mean += scale * scaled.mean;
    results[i].variance += calibrated(scaled.variance, work.units[i]);
  }
}

void Response::add_scaled_gradient(const double* unit, Workspace& work, double* slopes) const {
  for (std::size_t m = 0; m < members.size(); ++m)
    members[m].add_gradient(unit, shares[m], work, slopes);
  if (detail) detail->add_gradient(unit, work, slopes);
}

void Response::gradient(double* unit, std::size_t inputs, Workspace& work) const {
  double* slopes = work.unit_slopes[0];
  double* cheap_slopes = work.unit_slopes[1];
  std::fill_n(slopes, inputs + 1, 0.0);
  std::fill_n(cheap_slopes, inputs, 0.0);
  if (cheap) {
    unit[inputs] = cheap->scaled_mean(unit, work);
    cheap->add_scaled_gradient(unit, work, cheap_slopes);
  }
  add_scaled_gradient(unit, work, slopes);
  double gain = scale;
  if (logarithmic)
    gain *= mean(unit, work);
  else if (least && mean(unit, work) == *least)
    gain = 0;
  for (std::size_t i = 0; i < inputs; ++i)
    slopes[i] = gain * (slopes[i] + slopes[inputs] * cheap_slopes[i]);
}

}  // namespace fieldcast
