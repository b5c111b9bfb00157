#include "campaign/experiment.hpp"

#include <algorithm>

#include "campaign/designs/acquisition.hpp"
#include "campaign/designs/audit_points.hpp"

namespace fieldcast::campaign {
namespace {

DesignRecord record_of(const Experiment& experiment) {
  return {experiment.folder / "design", experiment.model_digest, experiment.design,
          experiment.inputs};
}

Request cheap_base(const Experiment& experiment, const LowFidelityLevel& level) {
  const auto own = experiment.base.fidelity;
  return {.fidelity = {own.mesh + level.steps.mesh, own.time + level.steps.time}};
}

/// Unknowns times steps. Unlike a measured time, it gives the same split on every machine.
double work_of(const Result& result) {
  return static_cast<double>(result.unknowns) / (result.time_step > 0 ? result.time_step : 1);
}

/// The design of the cheap runs, once a run at the nominal inputs has shown that their level
/// exists.
Design cheap_design(const Experiment& experiment, const LowFidelityLevel& level,
                    Campaign& campaign) {
  const auto& high_fidelity = experiment.design;
  Design design{.type = "sobol",
                .count = level.points,
                .seed = high_fidelity.seed,
                .constraints = high_fidelity.constraints,
                .replications = high_fidelity.replications};
  auto pilot = cheap_base(experiment, level);
  pilot.inputs = nominal_values(experiment.inputs);
  const double cheap_work = work_of(campaign.solve(pilot));
  if (design.count > 0) return design;

  pilot.fidelity = experiment.base.fidelity;
  const double ratio = cheap_work > 0 ? work_of(campaign.solve(pilot)) / cheap_work : 0;
  if (ratio <= 1)
    throw InputError(level.place,
                     "this model does not show that the level is cheaper, so its share cannot be "
                     "priced. Give it 'points', or a lower 'mesh_level'.");
  const auto bought =
      static_cast<std::size_t>(level.share * static_cast<double>(high_fidelity.count) * ratio);
  design.count = std::max<std::size_t>(
      3, std::min<std::size_t>(bought, most_points / high_fidelity.runs_a_point()));
  experiment.notify(
      fmt::format("A low-fidelity run costs 1/{:.3g} of a high-fidelity run, so the budget buys {} "
                  "low-fidelity and {} high-fidelity points.",
                  ratio, design.count, high_fidelity.high_fidelity_count()));
  return design;
}

std::vector<Point> settled_points(const DesignRecord& record, const Notify& notify) {
  auto points = record.points(notify);
  record.save(points);
  return points;
}

/// Among the audit's points and the first few, so that a design which grows keeps to the same.
std::vector<std::size_t> points_to_estimate(const Experiment& experiment,
                                            const DesignLayout& layout) {
  auto candidates = layout.audit;
  const auto first = candidates.empty() ? layout.points.size() : 8;
  for (std::size_t i = 0; i < std::min(first, layout.points.size()); ++i) candidates.push_back(i);
  return far_apart({experiment.inputs}, layout.points, candidates, experiment.estimates);
}

double worst_error(const Fit& fit) {
  double worst = 0;
  for (const auto& output : fit.outputs) worst = std::max(worst, output.accuracy.relative_rmse);
  return worst;
}

/// The points of the next batch that the budget of core-hours pays for, at the cost so far.
double affordable_points(const Experiment& experiment, const Findings& found) {
  const double budget = 3600 * experiment.design.core_hours / experiment.cores_a_run;
  return (budget - found.seconds() - found.cheap.seconds()) * std::ssize(found.results) /
         std::max(found.seconds(), 1e-9);
}

/// Adds batches until there is a reason to stop, and returns that.
std::string adapt(const Experiment& experiment, Campaign& campaign, Findings& found) {
  const auto& design = experiment.design;
  const Space space{experiment.inputs, design.constraints};
  auto quick = experiment.fit;
  quick.calibrate = false;
  while (true) {
    auto points = found.points();
    const auto size = points.size();
    const auto left = design.high_fidelity_count() - std::min(design.high_fidelity_count(), size);
    const auto count = static_cast<std::size_t>(
        std::clamp<double>(affordable_points(experiment, found), 0,
                           static_cast<double>(std::min(
                               left, design.batch > 0 ? design.batch : std::max(4UL, size / 5)))));
    const auto good = static_cast<std::size_t>(std::count_if(
        found.results.begin(), found.results.end(), [](const Result& each) { return each.ok(); }));

    const auto audited = found.training_data(design, experiment.inputs, campaign.outputs());
    auto data = audited;
    for (auto& run : data.runs) run.audit = false;  // The quick fit has no use for a second pass.
    const bool judged = design.target > 0 && good >= 3;
    std::optional<Fit> fit;
    if (judged || (count > 0 && good >= 3)) fit = fit_surrogate(data, quick);
    // The quick fit underestimates its error, so only the full fit may stop the design.
    if (judged && worst_error(*fit) <= design.target &&
        worst_error(fit_surrogate(audited, experiment.fit)) <= design.target)
      return "target";
    if (count == 0) return left == 0 ? "points" : "core_hours";

    if (fit) {
      const auto batch = best_batch(space, data, *fit, count, design.seed + size);
      points.insert(points.end(), batch.begin(), batch.end());
    }
    // If no run has succeeded, further runs would fail too.
    if (good > 0 && points.size() == size) space.fill(points, size + count, design.seed + size);
    if (points.size() == size) return "exhausted";
    record_of(experiment).save(points, found.audit);
    campaign.expect_later((left + size - points.size()) * design.runs_a_point());
    found.add(campaign, design, std::span(points).subspan(size), experiment.base);
  }
}

}  // namespace

TrainingData Findings::training_data(const Design& design, std::span<const Input> inputs,
                                     std::span<const Output> outputs) const {
  auto own = runs();
  for (const auto index : audit) own[index].audit = true;
  return {.inputs = {inputs.begin(), inputs.end()},
          .outputs = {outputs.begin(), outputs.end()},
          .runs = std::move(own),
          .cheap_runs = cheap.runs(),
          .constraints = design.constraints,
          .fills_domain = design.type != "table",
          .shared_noise = shared_errors()};
}

DesignLayout first_points(const Experiment& experiment) {
  auto layout = record_of(experiment).layout(experiment.notify);
  if (experiment.design.is_spread() && layout.settled < layout.points.size())
    for (const auto index :
         set_aside_for_audit({experiment.inputs, experiment.design.constraints},
                             experiment.breakpoints, layout.points, layout.settled))
      layout.audit.push_back(index);
  return layout;
}

Findings carry_out(const Experiment& experiment, Campaign& campaign) {
  const auto& design = experiment.design;
  const bool adaptive = design.type == "adaptive";
  const auto layout = first_points(experiment);
  const auto& points = layout.points;
  record_of(experiment).save(points, layout.audit);
  const auto later =
      adaptive ? std::max(design.high_fidelity_count(), points.size()) - points.size() : 0;
  Findings found;
  found.audit = layout.audit;
  if (design.cheap) {
    const auto cheap = cheap_design(experiment, *design.cheap, campaign);
    const DesignRecord record{experiment.folder / "cheap-design", experiment.model_digest, cheap,
                              experiment.inputs};
    campaign.expect_later((points.size() + later) * design.runs_a_point());
    found.cheap.add(campaign, cheap, settled_points(record, experiment.notify),
                    cheap_base(experiment, *design.cheap));
  }
  campaign.expect_later(later * design.runs_a_point());
  found.add(campaign, design, points, experiment.base, points_to_estimate(experiment, layout));
  if (adaptive) found.stop = adapt(experiment, campaign, found);
  return found;
}

}  // namespace fieldcast::campaign
