#include "app/pipeline/pipeline.hpp"

#include <algorithm>

#include "app/pipeline/provenance.hpp"
#include "app/pipeline/reference_point.hpp"
#include "app/pipeline/stop.hpp"
#include "app/pipeline/worker_pool.hpp"
#include "app/report/report.hpp"
#include "core/digest.hpp"
#include "core/files.hpp"

namespace fieldcast::app {
namespace {

constexpr const char* results_file = "results.csv";
constexpr const char* report_file = "report.html";

/// What the field runs gave.
struct FieldWork {
  std::vector<Output> outputs;
  Json provenance;
  std::optional<campaign::Convergence> convergence;
  std::vector<Request> requests;
  std::vector<Result> results;
};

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

FieldWork do_field_work(const Plan& plan, WorkerPool& workers, campaign::Journal& journal,
                        const RunOptions& options) {
  FieldWork work{workers.outputs(), model_provenance(plan, workers)};
  const auto watch = [&, first = true](const campaign::Progress& progress) mutable {
    // What another study left must not pass for the outcome of a run that is cut short.
    if (std::exchange(first, false) && progress.done < progress.total)
      for (const auto* file : {results_file, report_file}) remove(options.folder / file);
    if (options.watch) options.watch(progress);
  };
  campaign::Campaign model(workers, journal,
                           {work.provenance["model_digest"], options.retry_failed, watch});
  if (plan.convergence) work.convergence = converge(plan, model, options.notify);
  work.requests = campaign::design_requests(
      *plan.design, plan.study.inputs, work.convergence ? work.convergence->chosen : Fidelity());
  work.results = model.run(work.requests);
  return work;
}

/// The models' notes, each once, and only the first few.
std::vector<std::string> notes_of(const FieldWork& work) {
  constexpr std::size_t most = 10;
  std::vector<std::string> notes;
  for (const auto& result : work.results)
    for (const auto& note : result.notes)
      if (notes.size() < most && std::find(notes.begin(), notes.end(), note) == notes.end())
        notes.push_back(note);
  return notes;
}

Fit fit_to(const Plan& plan, const FieldWork& work) {
  TrainingData data{plan.study.inputs, work.outputs};
  for (std::size_t i = 0; i < work.results.size(); ++i)
    data.runs.push_back({work.requests[i].inputs,
                         work.results[i].ok() ? work.results[i].outputs : std::vector<double>()});
  try {
    return fit_surrogate(data, plan.fit);
  } catch (const InputError&) {
    const auto failed = [](const Result& result) { return !result.ok(); };
    const auto first = std::find_if(work.results.begin(), work.results.end(), failed);
    if (first == work.results.end()) throw;
    throw WorkError(
        "{} of {} points failed, which leaves too few for a surrogate. Point {}: {}\n"
        "Once the cause is mended, run again with --retry-failed.",
        std::count_if(first, work.results.end(), failed), work.results.size(),
        first - work.results.begin() + 1, first->failure);
  }
}

Json campaign_provenance(const Plan& plan, const FieldWork& work, int workers) {
  double seconds = 0;
  std::size_t ok = 0;
  std::int64_t unknowns = 0;
  for (const auto& result : work.results) {
    seconds += result.seconds;
    ok += result.ok() ? 1 : 0;
    unknowns = std::max(unknowns, result.unknowns);
  }
  auto provenance = work.provenance;
  const auto fidelity = work.requests.at(0).fidelity;
  provenance.update({{"mesh_level", fidelity.mesh},
                     {"time_level", fidelity.time},
                     {"unknowns", unknowns},
                     {"design", plan.design->type},
                     {"seed", plan.design->seed},
                     {"points", {{"ok", ok}, {"failed", work.results.size() - ok}}},
                     {"cost", {{"core_seconds", seconds}, {"workers", workers}}},
                     {"study_text", plan.text}});
  return provenance;
}

void add_discretisation(Artifact& artifact, const campaign::Convergence& convergence) {
  const auto record = campaign::to_record(convergence);
  artifact.manifest["provenance"]["convergence"] = record;
  for (const auto& output : record.at("outputs").items())
    artifact.output(output.key())
        .update({{"discretisation_error", output.value().at("chosen_error")},
                 {"converged", output.value().at("converged")}});
}

/// Equal for two runs if they would publish the same surrogate, whatever they cost.
std::string publication_key(const FieldWork& work) {
  const std::string model = work.provenance.at("model_digest");
  auto text = fmt::format("{} {}", work.provenance.at("study_digest").dump(), fit_revision);
  for (std::size_t i = 0; i < work.results.size(); ++i)
    text += campaign::result_key(model, work.requests[i]) + (work.results[i].ok() ? "+" : "-");
  return digest(text);
}

/// Fits, judges and publishes the surrogate, and writes its report.
void publish(const Plan& plan, const FieldWork& work, const std::string& key,
             const RunOptions& options, RunOutcome& outcome) {
  auto notes = notes_of(work);
  for (const auto& note : notes) options.notify(note);
  options.notify("Fitting the surrogate.");
  auto fit = fit_to(plan, work);
  for (const auto& note : fit.notes) options.notify(notes.emplace_back(note));
  auto& manifest = fit.artifact.manifest;
  manifest["provenance"].update(campaign_provenance(plan, work, options.workers));
  if (work.convergence) add_discretisation(fit.artifact, *work.convergence);
  manifest["quality"] = plan.gate.judge(manifest);
  throw_if_stopped();

  outcome.published =
      Store(options.store)
          .publish(plan.study.name, key, fit.artifact, manifest["quality"]["passed"]);
  outcome.manifest = manifest = load_manifest(outcome.published.file);
  write_file(outcome.report,
             report::render({plan.study.inputs, work.requests, work.results, fit,
                             work.convergence ? &*work.convergence : nullptr, notes}));
}

}  // namespace

RunOutcome run_study(Plan plan, const RunOptions& options) {
  plan.check_for_campaign();
  restore_reference(plan, options.folder, options.notify);
  // The workers check the study before a folder is made for it.
  std::optional<WorkerPool> workers(std::in_place, plan, Ranks{options.workers}, options.notify);
  campaign::Journal journal(options.folder, options.notify);
  save_reference(plan, options.folder);
  const auto work = do_field_work(plan, *workers, journal, options);
  workers.reset();

  RunOutcome outcome{.results = absolute(options.folder / results_file).lexically_normal(),
                     .report = absolute(options.folder / report_file).lexically_normal()};
  write_file(outcome.results,
             campaign::design_table(plan.study.inputs, work.requests, work.outputs, work.results));

  const Store store(options.store);
  const auto key = publication_key(work);
  const auto known = store.find(plan.study.name, key);
  if (known && exists(outcome.report) &&
      report::describes(read_file(outcome.report), key, known->version)) {
    outcome.published = *known;
    outcome.manifest = load_manifest(known->file);
    if (outcome.manifest["quality"]["passed"] == true)
      store.make_current(plan.study.name, known->version);
  } else {
    publish(plan, work, key, options, outcome);
  }
  return outcome;
}

}  // namespace fieldcast::app
