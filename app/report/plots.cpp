#include "app/report/plots.hpp"

#include <array>
#include <cmath>

#include "app/report/chart.hpp"

namespace fieldcast::report {
namespace {

constexpr double plot_width = 350;
constexpr double plot_height = 270;

/// The step between the runs that are drawn.
std::size_t stride_for(std::size_t runs) { return 1 + runs / 600; }

std::string_view style_of(const HeldOut& run) {
  return run.actual >= run.predicted.low && run.actual <= run.predicted.high ? "good" : "bad";
}

std::string tip_of(const HeldOut& run) {
  return fmt::format("point {}: actual {:.7g}, predicted {:.7g}", run.run + 1, run.actual,
                     run.predicted.mean);
}

Axis axis_of(const Input& input, bool labelled) {
  return Axis::around(labelled ? titled(input.name, input.unit) : "",
                      std::array{input.low, input.high}, input.logarithmic);
}

}  // namespace

std::string predicted_against_actual(const Output& output, const OutputFit& fit) {
  std::vector<double> values;
  for (const auto& run : fit.held_out)
    values.insert(values.end(), {run.actual, run.predicted.mean});
  const auto actual = Axis::around(titled("actual", output.unit), values);
  Chart chart(actual, Axis::around(titled("predicted", output.unit), values), plot_width,
              plot_height);
  const std::array ends{actual.low, actual.high};
  chart.line(ends, ends, "guide");
  for (std::size_t i = 0; i < fit.held_out.size(); i += stride_for(fit.held_out.size())) {
    const auto& run = fit.held_out[i];
    chart.dot(run.actual, run.predicted.mean, style_of(run), tip_of(run));
  }
  return chart.svg();
}

std::string errors_and_intervals(const Output& output, const OutputFit& fit) {
  std::vector<double> means;
  std::vector<double> errors;
  for (const auto& [run, actual, predicted] : fit.held_out) {
    means.push_back(predicted.mean);
    for (const double value : {actual, predicted.low, predicted.high})
      errors.push_back(value - predicted.mean);
  }
  Chart chart(Axis::around(titled("predicted", output.unit), means),
              Axis::around(titled("actual − predicted", output.unit), errors), plot_width,
              plot_height);
  chart.level(0, "guide");
  const auto stride = stride_for(means.size());
  for (std::size_t i = 0; i < means.size(); i += stride)
    chart.vertical_line(means[i], errors[3 * i + 1], errors[3 * i + 2], "interval");
  for (std::size_t i = 0; i < means.size(); i += stride)
    chart.dot(means[i], errors[3 * i], style_of(fit.held_out[i]), tip_of(fit.held_out[i]));
  return chart.svg();
}

std::vector<std::string> effect_plots(std::span<const Input> inputs,
                                      std::span<const MainEffect> effects, const Output& output,
                                      std::size_t index) {
  std::vector<double> means;
  for (const auto& effect : effects)
    means.insert(means.end(), effect.means[index].begin(), effect.means[index].end());
  std::vector<std::string> plots;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    Chart chart(axis_of(inputs[i], true), Axis::around(titled(output.name, output.unit), means),
                225, 165);
    chart.line(effects[i].values, effects[i].means[index], "curve");
    plots.push_back(chart.svg());
  }
  return plots;
}

std::string design_plot(const Contents& run, std::size_t across, std::size_t up) {
  Chart chart(axis_of(run.inputs[across], false), axis_of(run.inputs[up], false), 120, 120);
  for (std::size_t i = 0; i < run.requests.size(); i += stride_for(run.requests.size()))
    chart.dot(run.requests[i].inputs[across], run.requests[i].inputs[up],
              run.results[i].ok() ? "good" : "bad");
  return chart.svg();
}

std::string cost_plot(std::span<const Result> results) {
  std::vector<double> seconds{0};
  for (const auto& result : results) seconds.push_back(result.seconds);
  Chart chart(Axis::around("point", std::array{1.0, static_cast<double>(results.size())}),
              Axis::around("time, s", seconds), 2 * plot_width, 200);
  for (std::size_t i = 0; i < results.size(); i += stride_for(results.size()))
    chart.dot(static_cast<double>(i + 1), results[i].seconds, results[i].ok() ? "good" : "bad",
              fmt::format("point {}: {:.3g} s", i + 1, results[i].seconds));
  return chart.svg();
}

std::string convergence_plot(const campaign::Convergence& study, std::size_t output,
                             bool of_meshes) {
  const auto& levels = of_meshes ? study.meshes : study.steps;
  const auto& outcome = study.outputs[output];
  const auto& judged = of_meshes ? *outcome.mesh : *outcome.time;
  std::vector<double> sizes;
  std::vector<double> values;
  for (const auto& level : levels) {
    sizes.push_back(level.size);
    values.push_back(level.result.outputs[output]);
  }
  auto shown = values;
  shown.insert(shown.end(), {values.back() - judged.error, values.back() + judged.error});
  Chart chart(Axis::around(of_meshes ? "cell size" : "time step, s", sizes, true),
              Axis::around(titled(outcome.output.name, outcome.output.unit), shown), plot_width,
              220);
  if (std::isfinite(judged.error))
    chart.band(values.back() - judged.error, values.back() + judged.error, "band");
  if (judged.limit) chart.level(*judged.limit, "guide");
  chart.line(sizes, values, "curve");
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const auto axis = of_meshes ? &Fidelity::mesh : &Fidelity::time;
    chart.dot(sizes[i], values[i],
              levels[i].fidelity.*axis == study.chosen.*axis ? "chosen" : "good",
              fmt::format("level {}, {} unknowns: {:.8g}", levels[i].fidelity.*axis,
                          levels[i].result.unknowns, values[i]));
  }
  return chart.svg();
}

}  // namespace fieldcast::report
