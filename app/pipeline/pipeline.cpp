#include "app/pipeline/pipeline.hpp"

#include <algorithm>

#include "app/pipeline/field_work.hpp"
#include "app/pipeline/stop.hpp"
#include "app/report/report.hpp"
#include "core/digest.hpp"
#include "core/files.hpp"

namespace fieldcast::app {
namespace {

/// The models' notes, each once, and only the first few.
std::vector<std::string> notes_of(const FieldWork& work) {
  constexpr std::size_t most = 10;
  std::vector<std::string> notes;
  for (const auto& result : work.results)
    for (const auto& note : result.notes)
      if (result.ok() && notes.size() < most &&
          std::find(notes.begin(), notes.end(), note) == notes.end())
        notes.push_back(note);
  return notes;
}

Fit fit_to(const Plan& plan, const FieldWork& work) {
  const auto data = work.training_data(*plan.design, plan.study.inputs, work.outputs);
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

Json campaign_provenance(const Plan& plan, const FieldWork& work, const RunOptions& options) {
  const double seconds = (work.seconds() + work.cheap.seconds()) * options.ranks_per_point;
  std::size_t ok = 0;
  std::int64_t unknowns = 0;
  for (const auto& result : work.results) {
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
                     {"cost", {{"core_seconds", seconds}, {"workers", options.workers}}},
                     {"study_text", plan.text}});
  if (!work.stop.empty()) provenance["stopped_by"] = work.stop;
  if (plan.design->replications > 0) provenance["replications"] = plan.design->replications;
  if (plan.design->cheap)
    provenance["cheap"] = {{"mesh_level", work.cheap.requests.at(0).fidelity.mesh},
                           {"points", work.cheap.requests.size()}};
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
  for (const auto* trials : std::array<const campaign::Trials*, 2>{&work, &work.cheap})
    for (std::size_t i = 0; i < trials->results.size(); ++i)
      text +=
          campaign::result_key(model, trials->requests[i]) + (trials->results[i].ok() ? "+" : "-");
  return digest(text);
}

/// Fits, judges and publishes the surrogate, and writes its report.
void publish(const Plan& plan, const FieldWork& work, const std::string& key,
             const RunOptions& options, RunOutcome& outcome) {
  auto notes = notes_of(work);
  for (const auto& note : notes) options.notify(note);
  options.notify("Fitting the surrogate.");
  auto fit = fit_to(plan, work);
  if (plan.fields)
    fit_fields(
        fit, work.training_data(*plan.design, plan.study.inputs, work.outputs),
        [&](std::size_t point) { return work.fields(point); }, work.grid, *plan.fields, plan.fit);
  for (const auto& note : fit.notes) options.notify(notes.emplace_back(note));
  auto& manifest = fit.artifact.manifest;
  manifest["provenance"].update(campaign_provenance(plan, work, options));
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
  if (plan.study.inputs.size() > most_surrogate_inputs)
    throw InputError({plan.file.string(), 0, "inputs"},
                     "there are {}, but a surrogate takes at most {}. Leave some out.",
                     plan.study.inputs.size(), most_surrogate_inputs);
  const auto work = do_field_work(plan, options);
  RunOutcome outcome{.results = absolute(options.folder / results_file).lexically_normal(),
                     .report = absolute(options.folder / report_file).lexically_normal()};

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
