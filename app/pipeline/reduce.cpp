#include "app/pipeline/reduce.hpp"

#include "app/pipeline/builder.hpp"
#include "app/pipeline/campaign_run.hpp"
#include "app/pipeline/provenance.hpp"
#include "app/pipeline/reference_runs.hpp"
#include "app/pipeline/worker_pool.hpp"
#include "campaign/records.hpp"
#include "core/digest.hpp"
#include "core/files.hpp"
#include "core/stopwatch.hpp"
#include "runtime/artifact.hpp"
#include "runtime/validity/design_domain.hpp"

namespace fieldcast::app {
namespace {

/// A stepping model learns from a campaign of independent runs. Other reductions share each solve
/// among all the ranks.
bool learns_from_campaign(const Plan& plan) {
  const auto type = plan.study.root.untracked().at("reduced").section().find("type");
  return type && type->text() == "stepping";
}

Ranks reducing_ranks(const Plan& plan, int count, const RunOptions& options) {
  const auto ranks = options.ranks(count, true);
  check_ranks(ranks.count, ranks.per_point);
  return learns_from_campaign(plan) ? Ranks{.count = ranks.total(), .launcher = ranks.launcher}
                                    : ranks;
}

/// The workers of a reduction, which have checked its study.
class Reducers {
 public:
  Reducers(const Plan& plan, int count, const RunOptions& options)
      : pool(plan, reducing_ranks(plan, count, options), options.notify, "open_reduction") {
    show_body(plan, pool.provenance(), options.notify);
    if (pool.description().at("needs_design") == true)
      audit_points = points_for_audit(plan.required_design());
    if (!plan.design) return;
    if (plan.design->type == "adaptive" || plan.design->cheap || plan.design->replications > 0)
      throw InputError(
          plan.study.root.at("design").place(),
          "adaptive, cheap and replicated runs serve a surrogate, and this study makes "
          "a reduced model. Give it a plain design.");
    auto own = *plan.design;
    own.count -= audit_points;
    for (const auto& request : campaign::design_requests(own, plan.study.inputs))
      design.push_back(campaign::to_record(request));
  }

  WorkerPool pool;
  Json design = Json::array();
  std::size_t audit_points = 0;  ///< Design points set aside for the audit; not in `design`.
};

Json reduction_provenance(const Plan& plan, const WorkerPool& workers) {
  const auto& study = plan.study;
  const auto stated = Json::parse(study.root.canonical());
  auto provenance = study_provenance(plan);
  provenance.update({{"model", workers.provenance()},
                     {"model_settings", model_settings(plan)},
                     {"units", unit_settings(plan)},
                     {"output_settings", stated.value("outputs", Json::object())},
                     {"reduced_settings", stated.at("reduced")},
                     {"reference", named_values(study.inputs, nominal_values(study.inputs))}});
  return provenance;
}

void refuse_unused_gate(const Plan& plan) {
  if (const auto gate = plan.study.root.find("quality"))
    throw InputError(gate->place(),
                     "judges a surrogate, and this study makes a reduced model. Leave it out, and "
                     "state the accuracy that you need in [reduced].");
}

class ReductionBuilder final : public Builder {
 public:
  ReductionBuilder(const Plan& plan, const RunOptions& options)
      : plan_(plan),
        options_(options),
        folder_(absolute(options.folder).lexically_normal()),
        workers_(std::make_unique<Reducers>(plan, options.workers, options)),
        provenance_(reduction_provenance(plan, workers_->pool)),
        design_(workers_->design),
        audit_points_(workers_->audit_points),
        journal_(folder_, options.notify) {}

  /// The canonical study has lost the order of its inputs and outputs, which the artifact keeps.
  [[nodiscard]] std::string identity() const override {
    auto text =
        provenance_.at("model").dump() + provenance_.at("reference").dump() + design_.dump();
    if (const auto outputs = plan_.study.root.untracked().find("outputs"))
      for (const auto& entry : outputs->section().entries()) text += " " + entry.first;
    return text;
  }

  [[nodiscard]] Draft build() override {
    auto artifact = reduce();
    auto evidence = run_references(plan_, artifact, audit_points_, journal_, options_);
    const Json cost{{"core_seconds", stopwatch_.seconds() * options_.workers},
                    {"workers", options_.workers}};
    artifact.manifest.provenance.points.ok += audit_points_;
    artifact.manifest.add_provenance({{"cost", cost}, {"study_text", plan_.text}});
    journal_.check_lease();
    return {std::move(artifact), std::move(evidence)};
  }

  void record(Artifact published) override {
    write_file(receipt(), receipt_text(published.manifest.key));
  }

  [[nodiscard]] bool has_recorded(const std::string& key, int /*version*/) const override {
    return exists(receipt()) && exists(folder_ / results_file) &&
           read_file(receipt()) == receipt_text(key);
  }

 private:
  /// Runs the reduction's campaign, and returns the journal's keys for its runs.
  [[nodiscard]] Json run_training() {
    auto keys = Json::array();
    if (!learns_from_campaign(plan_)) return keys;
    const auto training = workers_->pool.ask_first({{"training", design_}});
    const std::string model = training.at("model_digest");
    const auto requests = campaign::requests_from(training.at("requests"));
    campaign::Campaign campaign(
        workers_->pool, journal_,
        {model, options_.retry_failed, options_.watch, plan_.campaign.failures, options_.notify});
    static_cast<void>(campaign.run(requests));
    for (const auto& request : requests) keys.push_back(campaign::result_key(model, request));
    return keys;
  }

  /// Builds the reduced model, then ends the workers to free their memory for the audit.
  [[nodiscard]] Artifact reduce() {
    // Remove earlier outputs, so that they are not mistaken for those of an interrupted run.
    for (const auto* file : {results_file, report_file}) remove(folder_ / file);
    const auto draft = folder_ / "draft.fcast";
    const auto runs = run_training();
    const auto counts =
        workers_->pool.ask_first({{"reduce",
                                   {{"folder", folder_.string()},
                                    {"design", design_},
                                    {"runs", runs},
                                    {"artifact", draft.string()},
                                    {"results", (folder_ / results_file).string()}}}});
    workers_.reset();
    auto artifact = load_artifact(draft);
    remove(draft);
    record_design_domain(artifact, plan_.study.inputs,
                         plan_.design ? plan_.design->constraints : std::vector<Constraint>());
    artifact.manifest.add_provenance(provenance_);
    artifact.manifest.add_provenance(counts);
    return artifact;
  }

  [[nodiscard]] std::filesystem::path receipt() const { return folder_ / "reduced.key"; }
  [[nodiscard]] std::string receipt_text(const std::string& key) const {
    return key + " " + digest(read_file(folder_ / results_file)) + "\n";
  }

  const Plan& plan_;
  const RunOptions& options_;
  std::filesystem::path folder_;
  Stopwatch stopwatch_;
  std::unique_ptr<Reducers> workers_;
  Json provenance_;
  Json design_;
  std::size_t audit_points_;
  campaign::Journal journal_;
};

}  // namespace

std::size_t points_for_audit(const campaign::Design& design) {
  constexpr std::size_t most = 12;
  return design.is_spread() && design.count >= 8 ? std::min(design.count / 4, most) : 0;
}

Json outline_reduced(const Plan& plan, const RunOptions& options) {
  refuse_unused_gate(plan);
  const Reducers workers(plan, 1, options);
  auto outline = workers.pool.description().at("outline");
  if (plan.design) outline["points"] = {{"total", workers.design.size() + workers.audit_points}};
  return outline;
}

std::unique_ptr<Builder> reduction_builder(const Plan& plan, const RunOptions& options) {
  refuse_unused_gate(plan);
  if (plan.convergence)
    options.notify("A reduced model is built on the study's own mesh. Check it with `converge`.");
  return std::make_unique<ReductionBuilder>(plan, options);
}

}  // namespace fieldcast::app
