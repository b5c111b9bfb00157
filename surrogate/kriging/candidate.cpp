#include "surrogate/kriging/candidate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace fieldcast {

std::string Recipe::kernel_name() const {
  return (additive ? "additive_" : "") + std::string(profile_name(profile));
}

std::string Recipe::describe() const {
  auto text = kernel_name();
  if (trend_degree > 0) text += trend_degree == 1 ? ", linear trend" : ", quadratic trend";
  if (warp_inputs) text += ", warped inputs";
  if (warp_output) text += ", warped output";
  if (obliques > 0) text += ", oblique axes";
  return text;
}

Candidate::Candidate(const Recipe& form, const Samples& samples)
    : recipe(form),
      inputs(samples.inputs),
      trend(PolynomialTrend::of_degree(inputs, form.trend_degree)) {
  if (samples.multi_fidelity && recipe.trend_degree == 0 && samples.size() > 3)
    trend.products.push_back({0, inputs - 1});

  const auto add = [&](Role role, std::size_t count, double start, double low, double high,
                       double prior_sd, double stride) {
    for (std::size_t i = 0; i < count; ++i)
      parameters.push_back({role, i, start, low, high, start, prior_sd, stride});
  };
  // The least nugget that outweighs the rounding error of a Cholesky factorisation.
  const double least_nugget =
      std::numeric_limits<double>::epsilon() * static_cast<double>(samples.size() + 50);
  add(Role::log_scale, inputs, 0, -12, 12, 2.5, 1);
  if (recipe.additive) add(Role::logit_share, inputs + recipe.obliques, -1, -25, 8, 4, 2);
  if (recipe.warp_inputs) {
    add(Role::input_pole, inputs, 0, -8, 8, 1.5, 1);
    add(Role::input_power, inputs, 0, -8, 8, 1.5, 1);
  }
  add(Role::oblique, recipe.obliques * inputs, 0, -100, 100, 3, 0.5);
  if (recipe.warp_output) {
    add(Role::output_pole, 1, 0, -12, 12, 3, 1);
    add(Role::output_power, 1, 0, -8, 8, 1.5, 1);
  }
  add(Role::log_nugget, 1, -10, std::log(least_nugget), 7, 30, 4);
  if (!samples.noise.empty()) add(Role::log_variance, 1, -2, -25, 15, 10, 3);
}

Candidate& Candidate::inherit(const Candidate& other) {
  for (auto& own : parameters)
    for (const auto& theirs : other.parameters)
      if (own.role == theirs.role && own.index == theirs.index)
        own.value = std::clamp(theirs.value, own.low, own.high);
  return *this;
}

Candidate& Candidate::set(Role role, double value) {
  for (auto& parameter : parameters)
    if (parameter.role == role) parameter.value = std::clamp(value, parameter.low, parameter.high);
  return *this;
}

GaussianProcess Candidate::prior() const {
  const auto axes = inputs + recipe.obliques;
  GaussianProcess process{.input = {std::vector<Warp>(inputs), std::vector<double>(axes * inputs)},
                          .kernel = {recipe.profile, axes},
                          .trend = trend};
  auto& warps = process.input.warps;
  auto& unwarp = process.output.unwarp;
  for (const auto& parameter : parameters) {
    const auto i = parameter.index;
    const double value = parameter.value;
    switch (parameter.role) {
      case Role::log_scale:
        process.input.axes[i * inputs + i] = std::exp(value);
        break;
      case Role::logit_share:
        process.kernel.shares.push_back(1 / (1 + std::exp(-value)));
        break;
      case Role::input_pole:
        warps[i] = {value, warps[i].power()};
        break;
      case Role::input_power:
        warps[i] = {warps[i].pole(), value};
        break;
      case Role::oblique:
        process.input.axes[inputs * inputs + i] = value;
        break;
      case Role::output_pole:
        unwarp = {unwarp.pole(), value};
        break;
      case Role::output_power:
        unwarp = {value, unwarp.power()};
        break;
      case Role::log_nugget:
        process.nugget = std::exp(value);
        break;
      case Role::log_variance:
        process.variance = std::exp(value);
        break;
    }
  }
  return process;
}

}  // namespace fieldcast
