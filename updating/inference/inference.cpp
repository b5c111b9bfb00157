#include "updating/inference/inference.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "updating/inference/posterior.hpp"

namespace fieldcast::updating {
namespace {

Json describe_parameter(const Input& input, double value, Vector samples, const Mixing& mixing) {
  std::sort(samples.begin(), samples.end());
  const auto quantile = [&](double share) {
    return samples[std::lround(share * static_cast<double>(samples.size() - 1))];
  };
  return {{"value", value},
          {"sd", std::sqrt(sample_covariance(samples)(0, 0))},
          {"low", quantile(0.025)},
          {"high", quantile(0.975)},
          {"mean", samples.mean()},
          {"before", input.nominal},
          {"unit", input.unit},
          {"range", {input.low, input.high}},
          {"scale", input.logarithmic ? "log" : "linear"},
          {"r_hat", mixing.r_hat},
          {"effective_size", mixing.effective_size}};
}

/// Warns of the first rival solution outside the samples, which shows a multimodal posterior.
void warn_of_rivals(const Parameters& parameters, const Matrix& points,
                    std::span<const Vector> rivals, std::vector<std::string>& warnings) {
  const Vector low = points.colwise().minCoeff().transpose();
  const Vector high = points.colwise().maxCoeff().transpose();
  for (const auto& rival : rivals) {
    if (((rival - high).cwiseMax(low - rival) - (high - low) / 4).maxCoeff() < 0.01) continue;
    std::vector<std::string> values(parameters.size());
    for (Eigen::Index i = 0; i < parameters.size(); ++i)
      values[i] = fmt::format("{} = {:.4g}", parameters[i].name, parameters[i].at(rival[i]));
    warnings.push_back(
        fmt::format("Another solution fits about as well, and the intervals leave it out: {}. Rule "
                    "one out by the ranges, or by more measurements.",
                    fmt::join(values, ", ")));
    return;
  }
}

}  // namespace

MeshError mesh_error(const Options& options, std::int64_t unknowns,
                     const std::function<std::optional<Vector>(int level)>& differences) {
  constexpr std::int64_t small_model = 3000;
  // Twice the change to a finer mesh covers the error for any order of convergence above 1.7.
  constexpr double beyond_finer = 2;
  if (options.discretisation == Discretisation::none || unknowns == 0) return {};
  if (options.discretisation == Discretisation::automatic)
    if (const auto change = differences(-1)) return {-*change, "coarser mesh"};
  if (options.discretisation == Discretisation::finer || unknowns <= small_model)
    if (const auto change = differences(1)) return {beyond_finer * *change, "finer mesh"};
  return {{}, "assumed"};
}

Json infer(Misfit& misfit, const Parameters& parameters, const Solution& solution,
           std::span<const Vector> rivals, const Options& options) {
  auto posterior = sample_posterior(misfit, parameters, solution, options.samples, options.seed);
  auto& warnings = posterior.warnings;
  warn_of_rivals(parameters, posterior.points, rivals, warnings);
  if (!solution.settled)
    warnings.emplace_back("The search had not settled when it was ended. Narrow the ranges.");

  Matrix samples = posterior.points;
  for (Eigen::Index i = 0; i < parameters.size(); ++i)
    for (double& sample : samples.col(i)) sample = parameters[i].at(sample);
  const Matrix covariance = sample_covariance(samples);

  Json record;
  double r_hat = 0;
  double effective_size = INFINITY;
  for (Eigen::Index i = 0; i < parameters.size(); ++i) {
    const auto& input = parameters[i];
    const double fraction = solution.point[i];
    record["parameters"][input.name] =
        describe_parameter(input, input.at(fraction), samples.col(i), posterior.mixing[i]);
    for (Eigen::Index j = 0; j < parameters.size(); ++j)
      record["correlations"][input.name][parameters[j].name] =
          covariance(i, j) / std::sqrt(covariance(i, i) * covariance(j, j));
    record["samples"][input.name] = std::vector(samples.col(i).begin(), samples.col(i).end());
    r_hat = std::max(r_hat, posterior.mixing[i].r_hat);
    effective_size = std::min(effective_size, posterior.mixing[i].effective_size);
    if (fraction == 0 || fraction == 1)
      warnings.push_back(fmt::format(
          "{} is at the {} end of its range, and the data ask for more. Widen the range if that is "
          "physical.",
          input.name, fraction == 0 ? "lower" : "upper"));
  }
  record["identifiability"] = identifiability(parameters, misfit.noise.whiten(solution.slopes));
  record["posterior"] = {{"samples", samples.rows()},
                         {"chains", chain_count},
                         {"seed", options.seed},
                         {"r_hat", r_hat},
                         {"effective_size", effective_size},
                         {"emulation_error", posterior.emulation_error},
                         {"model_points", posterior.model_points}};
  record["warnings"] = warnings;
  return record;
}

Json named_slopes(const Parameters& parameters, const Solution& solution, Eigen::Index row,
                  double factor) {
  auto slopes = Json::object();
  for (Eigen::Index i = 0; i < parameters.size(); ++i)
    slopes[parameters[i].name] =
        factor * solution.slopes(row, i) / parameters.slope(i, solution.point[i]);
  return slopes;
}

}  // namespace fieldcast::updating
