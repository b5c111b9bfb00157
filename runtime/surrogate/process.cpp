#include "runtime/surrogate/process.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fieldcast {

void InputMap::apply(const double* unit, Workspace& work) const {
  const auto count = inputs();
  double* warped = work.warped.data();
  for (std::size_t i = 0; i < count; ++i) warped[i] = warps[i](unit[i]);
  for (std::size_t axis = 0; axis < coordinates(); ++axis)
    work.coordinates[axis] = std::inner_product(warped, warped + count, &axes[axis * count], 0.0);
}

void InputMap::pull_back(const double* unit, const Workspace& work, double factor,
                         double* slopes) const {
  for (std::size_t i = 0; i < inputs(); ++i) {
    double slope = work.warped_slopes[i];
    for (std::size_t axis = 0; axis < coordinates(); ++axis)
      slope += axes[axis * inputs() + i] * work.coordinate_slopes[axis];
    slopes[i] += factor * slope * warps[i].expand(unit[i]).slope;
  }
}

double OutputMap::mean(double latent) const {
  return (unwarp(latent - noise) + unwarp(latent + noise)) / 2;
}

double OutputMap::slope(double latent) const {
  return (unwarp.expand(latent - noise).slope + unwarp.expand(latent + noise).slope) / 2;
}

Moments OutputMap::moments(const Moments& latent) const {
  const double sd = std::sqrt(latent.variance);
  const double half_width = (unwarp(latent.mean + sd) - unwarp(latent.mean - sd)) / 2;
  return {mean(latent.mean), half_width * half_width};
}

Extents GaussianProcess::extents() const {
  return {.axes = std::max(input.inputs(), input.coordinates()),
          .features = centres.length() + trend.size()};
}

double GaussianProcess::latent(const double* unit, double* features, Workspace& work) const {
  const auto count = centres.length();
  input.apply(unit, work);
  kernel.correlate(work.coordinates.data(), centres, count, features);
  const double deviation = dot(features, weights.data(), count);
  trend.evaluate(work.warped.data(), features + count);
  return std::inner_product(coefficients.begin(), coefficients.end(), features + count, deviation);
}

double GaussianProcess::mean(const double* unit, Workspace& work) const {
  return output.mean(latent(unit, work.features[0], work));
}

void GaussianProcess::moments(std::size_t count, Workspace& work, Moments* results) const {
  for (std::size_t i = 0; i < count; ++i)
    results[i].mean = latent(work.units[i], work.features[i], work);
  std::array<double, Whitener::group> changes{};
  whitener.apply(work.features, count, changes.data());
  const double prior = centres.length() > 0 ? 1 : 0;
  for (std::size_t i = 0; i < count; ++i)
    results[i] =
        output.moments({results[i].mean, variance * (std::max(0.0, prior + changes[i]) + nugget)});
}

void GaussianProcess::add_gradient(const double* unit, double factor, Workspace& work,
                                   double* slopes) const {
  const auto count = centres.length();
  double* features = work.features[0];
  double* spare = work.features[1];
  factor *= output.slope(latent(unit, features, work));

  kernel.differentiate(work.coordinates.data(), centres, count, spare, work.kernel_slopes);
  for (std::size_t axis = 0; axis < input.coordinates(); ++axis)
    work.coordinate_slopes[axis] = dot(work.kernel_slopes[axis], weights.data(), count);
  std::fill(work.warped_slopes.begin(), work.warped_slopes.end(), 0.0);
  std::copy(coefficients.begin(), coefficients.end(), spare);
  trend.add_gradient(work.warped.data(), features + count, spare, work.warped_slopes.data());
  input.pull_back(unit, work, factor, slopes);
}

}  // namespace fieldcast
