#include "surrogate/output_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/interval.hpp"
#include "surrogate/calibration.hpp"
#include "surrogate/kriging/kriging.hpp"
#include "surrogate/polynomial.hpp"
#include "surrogate/preparation.hpp"

namespace fieldcast {
namespace {

double deviation_of(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / count);
}

/// Fits and calibrates the samples. The held-out moments come back in the output's units.
ResponseFit fit_prepared(const Prepared& prepared, const FitOptions& options) {
  const auto& samples = prepared.samples;
  ResponseFit fit;
  if (prepared.constant) {
    fit.description = "constant";
    fit.held_out_rows = shuffled_rows(samples.size(), options.seed, "constant");
    fit.held_out.resize(samples.size());
  } else {
    fit = options.type == "polynomial"           ? fit_polynomial(samples, options)
          : samples.size() > options.exact_limit ? fit_large_kriging(samples, options)
                                                 : fit_kriging(samples, options);
    std::vector<double> scores;
    for (std::size_t i = 0; i < fit.held_out.size(); ++i)
      scores.push_back(std::abs(fit.held_out[i].mean - samples.values[fit.held_out_rows[i]]) /
                       std::sqrt(fit.held_out[i].variance + 1e-32));
    if (options.calibrate) fit.response.calibration = calibration_factor(scores);
  }
  auto& response = fit.response;
  response.offset = prepared.offset;
  response.scale = prepared.scale;
  response.noise = prepared.scale * std::sqrt(prepared.run_variance);
  // Even an exact fit is rounded.
  if (!prepared.constant)
    response.noise = std::max(response.noise, 1e-14 * (std::abs(response.offset) + response.scale));
  for (auto& moments : fit.held_out)
    moments = {response.offset + response.scale * moments.mean,
               std::pow(response.scale * response.calibration, 2) * moments.variance};
  return fit;
}

/// Gives each sample the cheap surrogate's mean as one more input. Returns the slope of the dear
/// results against the cheap ones.
double append_cheap_input(const Response& cheap, Prepared& prepared) {
  auto& samples = prepared.samples;
  Workspace work(cheap.extents());
  std::vector<double> points, guesses;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    points.insert(points.end(), samples.point(i), samples.point(i) + samples.inputs);
    guesses.push_back(cheap.scaled_mean(&points[points.size() - samples.inputs], work));
    points.push_back(guesses.back());
  }
  samples.points = std::move(points);
  samples.ends_with_cheap = true;
  ++samples.inputs;
  return prepared.scale * deviation_of(samples.values) /
         (cheap.scale * std::max(deviation_of(guesses), 1e-3));
}

std::vector<HeldOut> held_out_runs(const ResponseFit& fit, const Prepared& prepared,
                                   const TrainingData& data, std::size_t output) {
  std::vector<HeldOut> held_out;
  for (std::size_t i = 0; i < fit.held_out.size(); ++i) {
    const auto& runs = prepared.runs[fit.held_out_rows[i]];
    // A single run scatters about the mean of its repeats.
    const double scatter =
        std::pow(fit.response.noise, 2) * (1 - 1 / static_cast<double>(runs.size()));
    const double mean = fit.held_out[i].mean, sd = std::sqrt(fit.held_out[i].variance + scatter);
    for (const auto run : runs)
      held_out.push_back({run, data.runs[run].outputs[output], estimate_of(mean, sd)});
  }
  std::sort(held_out.begin(), held_out.end(), [](auto& a, auto& b) { return a.run < b.run; });
  return held_out;
}

/// A spread is wide if it is well above those at held-out runs, or so large a part of the output's
/// own variation that the prediction says little. A negligible one never is.
double default_spread_limit(const std::vector<HeldOut>& held_out, double deviation) {
  std::vector<double> spreads;
  spreads.reserve(held_out.size());
  for (const auto& each : held_out) spreads.push_back(each.predicted.sd);
  if (deviation == 0) return 2 * quantile_of(spreads, 1);
  return std::clamp(3 * quantile_of(spreads, 0.95), 0.01 * deviation, 0.5 * deviation);
}

}  // namespace

FittedOutput fit_output(const TrainingData& data, const Box& box, std::size_t output,
                        const FitOptions& options, const Notify& note) {
  const auto& name = data.outputs[output].name;
  auto prepared = prepare(data.runs, box, output, name, note);
  std::shared_ptr<const Response> cheap;
  double cheap_gain = 0;
  if (!data.cheap_runs.empty() && !prepared.constant) {
    const auto cheap_data = prepare(data.cheap_runs, box, output, name + " (cheap)", note);
    if (!cheap_data.constant) {
      cheap = std::make_shared<Response>(fit_prepared(cheap_data, options).response);
      cheap_gain = append_cheap_input(*cheap, prepared);
    }
  }

  auto fit = fit_prepared(prepared, options);
  auto& response = fit.response;
  response.cheap = cheap;
  response.cheap_gain = cheap_gain;
  if (response.detail)
    note(fmt::format("{}: {} points are more than the {} of an exact fit, so it is approximate.",
                     name, prepared.samples.size(), options.exact_limit));

  const double deviation =
      prepared.constant ? 0 : prepared.scale * deviation_of(prepared.samples.values);
  OutputFit report{.model = fit.description + (cheap ? "; corrects a cheaper model" : ""),
                   .held_out = held_out_runs(fit, prepared, data, output)};
  report.accuracy = measure_accuracy(report.held_out, deviation);
  const auto stated = options.spread_limits.find(name);
  response.spread_limit = stated != options.spread_limits.end()
                              ? stated->second
                              : default_spread_limit(report.held_out, deviation);
  if (report.accuracy.relative_rmse > 0.5)
    note(
        fmt::format("{}: the held-out error is {:.0f}% of its variation. Add runs, or look for a "
                    "missing input.",
                    name, 100 * report.accuracy.relative_rmse));
  return {std::move(response), std::move(report)};
}

}  // namespace fieldcast
