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

double Response::mean(double* unit, Workspace& work) const {
  return offset + scale * scaled_mean(unit, work);
}

void Response::moments(std::size_t count, Workspace& work, Moments* results) const {
  std::fill_n(results, count, Moments{offset, noise * noise});
  if (members.empty()) return;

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
    results[i].variance += std::pow(scale * calibration, 2) * scaled.variance;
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
  for (std::size_t i = 0; i < inputs; ++i)
    slopes[i] = scale * (slopes[i] + slopes[inputs] * cheap_slopes[i]);
}

}  // namespace fieldcast
