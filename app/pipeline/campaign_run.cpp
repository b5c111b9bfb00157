#include "app/pipeline/campaign_run.hpp"

#include <algorithm>
#include <utility>

#include "app/pipeline/finer_runs.hpp"
#include "app/pipeline/mesh_error.hpp"
#include "app/pipeline/provenance.hpp"
#include "app/pipeline/reference_point.hpp"
#include "app/pipeline/worker_pool.hpp"
#include "campaign/dataset.hpp"
#include "campaign/designs/audit_points.hpp"
#include "core/files.hpp"

namespace fieldcast::app {
namespace {

constexpr const char* failures_file = "failures.log";
constexpr std::size_t most_estimates = 8;

/// The number of points that estimate the discretisation error from the start. It is halved where
/// points share a reduced basis, since each estimate then costs an extra full solve.
std::size_t first_estimates(const Plan& plan) {
  const auto model = model_settings(plan);
  if (!model.contains("geometry") && !model.contains("deck") && !model.contains("library") &&
      !model.contains("stiffness"))
    return 0;
  const auto parameters = model.value("parameters", Json::object());
  const bool reshapes = std::any_of(parameters.begin(), parameters.end(),
                                    [](const Json& value) { return value.is_string(); });
  const bool shares = !reshapes && (model.at("type") == "modal" || model.at("type") == "static");
  return shares ? most_estimates / 2 : most_estimates;
}

/// Estimates the discretisation error at more points, if the first estimates are inconclusive.
void estimate_more(const Plan& plan, campaign::Campaign& model, CampaignRun& work) {
  std::vector<std::size_t> good, known;
  for (std::size_t i = 0; i < work.results.size(); ++i)
    if (work.results[i].ok()) (work.results[i].errors.empty() ? good : known).push_back(i);
  if (known.empty() || !bands_need_more_points(work.results)) return;
  const auto chosen =
      campaign::far_apart({plan.study.inputs}, work.points(), good, most_estimates, known);
  std::vector<Request> requests;
  for (auto k = known.size(); k < chosen.size(); ++k) {
    auto& request = requests.emplace_back(work.requests[chosen[k]]);
    request.keep_fields = false;
    request.estimate_errors = true;
  }
  auto index = chosen.begin() + std::ssize(known);
  for (auto& result : model.run(requests)) work.results[*index++].errors = std::move(result.errors);
}

void add_runs(CampaignRun& work) {
  auto& evidence = work.evidence;
  for (std::size_t i = 0; i < work.results.size(); ++i) {
    const auto& result = work.results[i];
    const bool audits = std::ranges::binary_search(work.audit, i);
    evidence.failed_audit_runs += audits && !result.ok() ? 1 : 0;
    if (!result.ok()) continue;
    auto& run = evidence.runs.emplace_back(FullRun{.point = work.requests[i].inputs,
                                                   .outputs = result.outputs,
                                                   .bands = result.errors,
                                                   .audits = audits});
    if (work.errors.empty()) continue;
    for (const double error : work.errors[i]) run.slack.push_back(3 * error);
  }
}

/// Adds the error estimate at the nominal inputs, for comparison with the convergence study.
void add_nominal_run(const Plan& plan, Model& model, Evidence& evidence) {
  const Request request{.inputs = nominal_values(plan.study.inputs),
                        .fidelity = evidence.convergence->chosen,
                        .estimate_errors = evidence.has_mesh};
  auto result = model.solve(request);
  evidence.runs.push_back({.point = request.inputs,
                           .outputs = std::move(result.outputs),
                           .bands = std::move(result.errors)});
}

campaign::Convergence converge(const Plan& plan, Model& model, const Notify& notify) {
  notify("Studying convergence at the nominal inputs.");
  auto study = campaign::study_convergence(model, {.inputs = nominal_values(plan.study.inputs)},
                                           *plan.convergence, notify);
  for (const auto& limit : study.limits) notify(limit);
  for (const auto& output : study.outputs)
    if (!output.converged())
      notify(fmt::format("warning: {}: {}", output.output.name, output.verdict()));
  notify(fmt::format("The campaign runs at mesh level {} and time level {}.", study.chosen.mesh,
                     study.chosen.time));
  return study;
}

/// Keeps the run folder's progress.json up to date for other processes.
class FolderWatch {
 public:
  explicit FolderWatch(const RunOptions& options) : options_(options) {}

  void operator()(const campaign::Progress& progress) {
    // Remove earlier outputs, so that they are not mistaken for those of an interrupted run.
    if (progress.pending > 0 && !std::exchange(cleared_, true))
      for (const auto* file : {results_file, report_file, failures_file, campaign::dataset_file})
        remove(options_.folder / file);
    latest_ = progress;
    if (!written_ || written_->seconds() > 2) write();
    if (options_.watch) options_.watch(progress);
  }

  void finish() {
    latest_.total = latest_.done;
    latest_.seconds_remaining = 0;
    write();
  }

 private:
  void write() {
    const auto& left = latest_.seconds_remaining;
    const Json record{{"version", 1},
                      {"done", latest_.done},
                      {"total", latest_.total},
                      {"failed", latest_.failed},
                      {"seconds_remaining", left ? Json(*left) : Json()}};
    written_.emplace();
    write_file(options_.folder / "progress.json", record.dump() + "\n");
  }

  const RunOptions& options_;
  campaign::Progress latest_;
  std::optional<Stopwatch> written_;
  bool cleared_ = false;
};

std::string failure_log(const Plan& plan, const campaign::Trials& trials, std::string_view kind) {
  std::string text;
  for (std::size_t i = 0; i < trials.results.size(); ++i) {
    const auto& result = trials.results[i];
    if (result.ok()) continue;
    text += fmt::format("== {} {}: {}\n{}\n", kind, i + 1,
                        named_values(plan.study.inputs, trials.requests[i].inputs).dump(),
                        result.failure);
    for (const auto& line : result.notes) text += line + "\n";
  }
  return text;
}

void write_outcome(const Plan& plan, const CampaignRun& work, const std::filesystem::path& folder) {
  const auto& inputs = plan.study.inputs;
  write_file(folder / results_file,
             campaign::design_table(inputs, work.requests, work.outputs, work.results));
  const auto log = failure_log(plan, work, "point") + failure_log(plan, work.cheap, "cheap point");
  if (log.empty())
    remove(folder / failures_file);
  else
    write_file(folder / failures_file, log);
  campaign::describe_dataset(folder, *plan.design, inputs, work.outputs, work, work.provenance);
}

}  // namespace

std::vector<Field> CampaignRun::fields(std::size_t point) const {
  auto kept = journal->recorded().fields(
      campaign::result_key(provenance.at("model_digest"), requests.at(point)));
  if (!kept)
    throw WorkError(
        "{}: the fields of point {} are missing or damaged. The same command makes them "
        "again.",
        journal->folder().string(), point + 1);
  return std::move(*kept);
}

campaign::Experiment experiment_of(const Plan& plan, const RunOptions& options,
                                   const Json& provenance) {
  return {.design = *plan.design,
          .inputs = plan.study.inputs,
          .fit = plan.fit,
          .base = {.keep_fields = plan.campaign.keep_fields},
          .folder = options.folder,
          .model_digest = provenance.at("model_digest"),
          .cores_a_run = options.ranks_per_point,
          .notify = options.notify,
          .breakpoints = find_breakpoints(plan.study),
          .estimates = first_estimates(plan)};
}

CampaignRun run_campaign(Plan& plan, const RunOptions& options) {
  plan.check_for_campaign();
  restore_reference(plan, options.folder, options.notify);
  // The workers check the study before a folder is made for it.
  WorkerPool workers(plan, options.ranks(options.workers), options.notify);
  show_body(plan, workers.provenance(), options.notify);
  CampaignRun work;
  work.outputs = workers.outputs();
  work.provenance = model_provenance(plan, workers);
  work.journal = std::make_shared<campaign::Journal>(options.folder, options.notify);
  save_reference(plan, options.folder);

  auto experiment = experiment_of(plan, options, work.provenance);
  auto& evidence = work.evidence;
  evidence.breakpoints = experiment.breakpoints;
  evidence.has_mesh = experiment.estimates > 0;
  FolderWatch watch(options);
  campaign::Campaign model(workers, *work.journal,
                           {experiment.model_digest, options.retry_failed, std::ref(watch),
                            plan.campaign.failures, options.notify});
  if (plan.convergence) {
    evidence.convergence = converge(plan, model, options.notify);
    experiment.base.fidelity = evidence.convergence->chosen;
  }
  static_cast<campaign::Findings&>(work) = campaign::carry_out(experiment, model);
  estimate_more(plan, model, work);
  if (!plan.convergence) confirm_bands(model, work.requests, work.results, options.notify);
  watch.finish();
  add_runs(work);
  if (plan.convergence) add_nominal_run(plan, model, evidence);
  if (plan.fields) {
    const auto grid = workers.ask_all({{"grid", experiment.base.fidelity.mesh}});
    work.grid = {grid.at("points"), grid.at("connectivity"), grid.at("ends"), grid.at("types")};
  }
  write_outcome(plan, work, options.folder);
  return work;
}

}  // namespace fieldcast::app
