#include <algorithm>

#include "app/pipeline/builder.hpp"
#include "app/pipeline/campaign_run.hpp"
#include "app/pipeline/rough_formulas.hpp"
#include "app/report/report.hpp"
#include "core/files.hpp"

namespace fieldcast::app {
namespace {

/// The models' notes, each once, and only the first few.
std::vector<std::string> notes_of(const CampaignRun& work) {
  constexpr std::size_t most = 10;
  std::vector<std::string> notes;
  for (const auto& result : work.results)
    for (const auto& note : result.notes)
      if (result.ok() && notes.size() < most &&
          std::find(notes.begin(), notes.end(), note) == notes.end())
        notes.push_back(note);
  return notes;
}

Fit fit_to(const Plan& plan, const CampaignRun& work, const TrainingData& data) {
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

Json campaign_provenance(const Plan& plan, const CampaignRun& work, const RunOptions& options) {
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
  artifact.manifest.add_provenance({{"convergence", campaign::to_record(convergence)}});
  for (std::size_t i = 0; i < convergence.outputs.size(); ++i) {
    auto& output = artifact.manifest.outputs.at(i);
    output.discretisation_error = convergence.outputs[i].chosen_error;
    output.converged = convergence.outputs[i].converged();
  }
}

/// Attaches the fit's cross-validation predictions to the evidence's runs.
void add_unseen(const Fit& fit, std::span<const Result> results, Evidence& evidence) {
  std::vector<FullRun*> runs;
  auto next = evidence.runs.begin();
  for (const auto& result : results) runs.push_back(result.ok() ? &*next++ : nullptr);
  for (std::size_t i = 0; i < fit.outputs.size(); ++i)
    for (const auto& held_out : fit.outputs[i].held_out) {
      auto& unseen = runs.at(held_out.run)->unseen;
      unseen.resize(fit.outputs.size(), no_estimate);
      unseen[i] = held_out.predicted;
    }
}

class SurrogateBuilder final : public Builder {
 public:
  SurrogateBuilder(Plan& plan, const RunOptions& options)
      : plan_(plan), options_(options), work_(run_campaign(plan, options)) {}

  [[nodiscard]] std::string identity() const override {
    const std::string model = work_.provenance.at("model_digest");
    auto text = std::to_string(fit_revision);
    for (const auto* trials : std::array<const campaign::Trials*, 2>{&work_, &work_.cheap})
      for (std::size_t i = 0; i < trials->results.size(); ++i)
        text += campaign::result_key(model, trials->requests[i]) +
                (trials->results[i].ok() ? "+" : "-");
    return text;
  }

  [[nodiscard]] Draft build() override {
    notes_ = notes_of(work_);
    for (const auto& note : notes_) options_.notify(note);
    options_.notify("Fitting the surrogate.");
    auto data = work_.training_data(*plan_.design, plan_.study.inputs, work_.outputs);
    if (work_.evidence.has_mesh) data.features = rough_formulas(plan_.study);
    fit_ = fit_to(plan_, work_, data);
    if (plan_.fields)
      fit_fields(
          fit_, data, [&](std::size_t point) { return work_.fields(point); }, work_.grid,
          *plan_.fields, plan_.fit);
    for (const auto& note : fit_.notes) options_.notify(notes_.emplace_back(note));

    Draft draft{std::move(fit_.artifact), work_.evidence};
    draft.artifact.manifest.add_provenance(campaign_provenance(plan_, work_, options_));
    if (const auto& convergence = draft.evidence.convergence)
      add_discretisation(draft.artifact, *convergence);
    add_unseen(fit_, work_.results, draft.evidence);
    return draft;
  }

  void record(Artifact published) override {
    fit_.artifact = std::move(published);
    const auto& convergence = work_.evidence.convergence;
    write_file(options_.folder / report_file,
               report::render({plan_.study.inputs, work_.requests, work_.results, fit_,
                               convergence ? &*convergence : nullptr, notes_}));
  }

  [[nodiscard]] bool has_recorded(const std::string& key, int version) const override {
    const auto file = options_.folder / report_file;
    return exists(file) && report::describes(read_file(file), key, version);
  }

 private:
  const Plan& plan_;
  const RunOptions& options_;
  CampaignRun work_;
  Fit fit_;
  std::vector<std::string> notes_;
};

}  // namespace

std::unique_ptr<Builder> surrogate_builder(Plan& plan, const RunOptions& options) {
  if (plan.study.inputs.size() > most_surrogate_inputs)
    throw InputError({plan.file.string(), 0, "inputs"},
                     "there are {}, but a surrogate takes at most {}. Leave some out.",
                     plan.study.inputs.size(), most_surrogate_inputs);
  return std::make_unique<SurrogateBuilder>(plan, options);
}

}  // namespace fieldcast::app
