#include "surrogate/fit.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/parallel/threads.hpp"
#include "runtime/surrogate/surrogate.hpp"
#include "surrogate/domain_fit.hpp"
#include "surrogate/output_fit.hpp"
#include "surrogate/preparation.hpp"

namespace fieldcast {
namespace {

Box checked_box(const TrainingData& data, std::vector<std::string>& notes) {
  auto inputs = data.inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    auto& input = inputs[i];
    std::vector<double> values;
    for (const auto* runs : {&data.runs, &data.cheap_runs})
      for (const auto& run : *runs) values.push_back(run.inputs.at(i));
    if (values.empty()) throw InputError({}, "There are no runs to fit. Add some.");
    for (const double value : values)
      if (!std::isfinite(value) || (input.logarithmic && value <= 0))
        throw InputError({.key = input.name}, "is {} in a run. Remove or correct it.", value);
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    input.low = *least == *most ? *least : std::min(input.low, *least);
    input.high = *least == *most ? *most : std::max(input.high, *most);
    input.nominal = std::clamp(input.nominal, input.low, input.high);
    if (*least == *most)
      notes.push_back(fmt::format("{}: is constant at {:g}, so any other value will be refused.",
                                  input.name, *least));
  }
  // Features are used only without a convex hull, which in their space would refuse points between
  // the runs.
  const bool has_room =
      data.fills_domain && inputs.size() + data.features.size() <= most_surrogate_inputs;
  Box box(std::move(inputs), has_room ? data.features : std::vector<Input>());
  if (box.dimensions() == 0 || data.outputs.empty())
    throw InputError({}, "A surrogate needs an output, and an input that varies. Add one.");
  if (box.dimensions() > most_surrogate_inputs)
    throw InputError({}, "{} inputs vary, but a surrogate takes at most {}. Leave some out.",
                     box.dimensions(), most_surrogate_inputs);
  return box;
}

/// Each distinct point, with the value 1 if some output never had a result there.
Samples failure_labels(const TrainingData& data, const Box& box) {
  std::map<std::vector<double>, bool> succeeded;
  std::vector<double> unit(box.dimensions());
  for (const auto* runs : {&data.runs, &data.cheap_runs}) {
    for (const auto& run : *runs) {
      box.to_unit(run.inputs.data(), unit.data());
      bool complete = true;
      for (std::size_t output = 0; output < data.outputs.size(); ++output)
        complete = complete && has_result(run, output);
      // At a point that both fidelities have run, the high-fidelity outcome decides.
      const auto entry = succeeded.try_emplace(unit, complete).first;
      if (runs == &data.runs) entry->second = entry->second || complete;
    }
  }
  Samples labels{.inputs = box.dimensions()};
  for (const auto& [point, ok] : succeeded) {
    labels.points.insert(labels.points.end(), point.begin(), point.end());
    labels.values.push_back(ok ? 0 : 1);
  }
  return labels;
}

void record(const TrainingData& data, const FitOptions& options, Fit& fit) {
  auto& manifest = fit.artifact.manifest;
  for (std::size_t i = 0; i < fit.outputs.size(); ++i) {
    const auto& accuracy = fit.outputs[i].accuracy;
    auto& output = manifest.outputs[i];
    output.model = fit.outputs[i].model;
    output.accuracy = {.rmse = accuracy.rmse,
                       .relative_rmse = accuracy.relative_rmse,
                       .max_error = accuracy.max_error,
                       .max_relative_error = accuracy.max_relative_error,
                       .coverage = accuracy.coverage,
                       .held_out = fit.outputs[i].held_out.size()};
    output.discretisation_error = NAN;
  }
  manifest.notes = fit.notes;
  manifest.document["fit"] = {{"revision", fit_revision},
                              {"runs", data.runs.size()},
                              {"cheap_runs", data.cheap_runs.size()},
                              {"type", options.type},
                              {"kernel", options.kernel},
                              {"trend", options.trend},
                              {"warp", options.warp},
                              {"calibrate", options.calibrate},
                              {"seed", options.seed}};
}

}  // namespace

Fit fit_surrogate(const TrainingData& data, const FitOptions& options) {
  check_fit_options(options);
  const auto count = data.outputs.size();
  Fit fit{.outputs = std::vector<OutputFit>(count)};
  Surrogate surrogate{.box = checked_box(data, fit.notes),
                      .outputs = data.outputs,
                      .responses = std::vector<Response>(count),
                      .constraints = data.constraints};

  auto each = options;
  each.threads = (thread_count(options.threads) + count - 1) / count;
  std::vector<std::vector<std::string>> notes(count);
  parallel_for(count, options.threads, [&](std::size_t output) {
    auto fitted = fit_output(data, surrogate.box, output, each,
                             [&](const std::string& note) { notes[output].push_back(note); });
    surrogate.responses[output] = std::move(fitted.response);
    fit.outputs[output] = std::move(fitted.report);
  });
  for (const auto& own : notes) fit.notes.insert(fit.notes.end(), own.begin(), own.end());

  const auto labels = failure_labels(data, surrogate.box);
  if (!data.fills_domain) surrogate.support = find_support(labels, options.seed);
  surrogate.failures = find_failures(labels, options.seed);
  if (!surrogate.support.facets.empty() || !surrogate.support.decorrelation.empty())
    fit.notes.emplace_back(
        "The inputs are correlated, so combinations far from the runs will be refused.");
  if (const auto failed = surrogate.failures.runs.size(); failed > 0)
    fit.notes.push_back(
        fmt::format("The model failed at {} of {} points. Queries among them will be refused.",
                    failed, labels.size()));

  fit.artifact = to_artifact(surrogate);
  record(data, options, fit);
  return fit;
}

}  // namespace fieldcast
