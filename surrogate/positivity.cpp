#include "surrogate/positivity.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/section.hpp"
#include "surrogate/calibration.hpp"
#include "surrogate/kriging/kriging.hpp"
#include "surrogate/sobol_sequence.hpp"

namespace fieldcast {
namespace {

/// The mean logarithm of a quick fit's leave-one-out errors. Every decade counts alike in it.
double typical_log_error(const Prepared& prepared, std::span<const std::size_t> rows, int threads) {
  const auto samples = prepared.samples.subset(rows);
  const auto selection =
      select_members(samples, {.kernel = "matern52", .calibrate = false, .threads = threads});
  double sum = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const auto& [mean, variance] = selection.held_out[i];
    const double error = mean - samples.values[selection.held_out_rows[i]];
    sum += std::log(prepared.scale * (std::abs(error) + 0.1 * std::sqrt(variance) + 1e-15));
  }
  return sum / static_cast<double>(samples.size());
}

}  // namespace

std::vector<std::string> positive_outputs(const Section& study) {
  constexpr std::array<std::string_view, 11> quantities{
      "load_factor",  "strain_energy", "velocity",          "mass",      "frequency",  "von_mises",
      "displacement", "damage",        "equivalent_moment", "moment_sd", "peak_moment"};
  std::vector<std::string> names;
  const auto outputs = study.find("outputs");
  if (!outputs) return names;
  for (const auto& [name, output] : outputs->section().entries()) {
    const auto quantity = output.is_section() ? output.section().find("quantity") : std::nullopt;
    if (!quantity || !quantity->is_text()) continue;
    // Of a vibration, every statistic but the phase is a size.
    const auto statistic = output.section().find("statistic");
    if (statistic ? statistic->canonical() != R"("phase")"
                  : std::ranges::count(quantities, quantity->text()) > 0)
      names.push_back(name);
  }
  return names;
}

double least_result(std::span<const Run> runs, std::size_t output) {
  double least = INFINITY;
  for (const auto& run : runs)
    if (has_result(run, output)) least = std::min(least, run.outputs[output]);
  return least;
}

std::vector<Run> in_logarithms(std::span<const Run> runs, std::size_t output) {
  std::vector<Run> changed(runs.begin(), runs.end());
  for (auto& run : changed) {
    if (!has_result(run, output)) continue;
    if (output < run.noise.size()) run.noise[output] /= run.outputs[output];
    run.outputs[output] = std::log(run.outputs[output]);
  }
  return changed;
}

bool suits_logarithm(const Prepared& plain, const Prepared& logarithmic,
                     const FitOptions& options) {
  // Over a narrower span, a process's own warp of its output serves as well. The span is judged by
  // the bulk of the results, since one that crosses zero may have a few results very near it.
  constexpr double least_decades = 1.5;
  const auto& values = logarithmic.samples.values;
  const double bulk = 2 * (quantile_of(values, 0.85) - quantile_of(values, 0.15));
  const double decades = std::min(bulk, 1.0) * logarithmic.scale / std::numbers::ln10;
  if (logarithmic.constant || decades < least_decades) return false;

  auto rows = shuffled_rows(plain.samples.size(), options.seed, "scale");
  rows.resize(std::min(rows.size(), std::max(100UL, 5 * plain.samples.inputs)));
  double mean_logarithm = logarithmic.offset;
  for (const auto row : rows)
    mean_logarithm += logarithmic.scale * values[row] / static_cast<double>(rows.size());
  // The wider the span, the more the logarithm is favoured, since a linear fit has large relative
  // errors at the low end.
  const double handicap = 0.5 * (decades - 2);
  return typical_log_error(logarithmic, rows, options.threads) + mean_logarithm <
         typical_log_error(plain, rows, options.threads) + handicap;
}

bool turns_negative(const Response& response, std::size_t axes) {
  constexpr std::size_t probes = 128;
  const auto units = sobol_points(probes, axes, 1);
  Workspace work(response.extents());
  for (std::size_t i = 0; i < 2 * probes; ++i) {
    // Each probe, and then the corner nearest to it.
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const double unit = units[i / 2 * axes + axis];
      work.units[0][axis] = i % 2 == 0 ? unit : std::round(unit);
    }
    Moments moments;
    response.moments(1, work, &moments);
    if (response.estimate(moments).high < 0) return true;
  }
  return false;
}

}  // namespace fieldcast
