#include "app/pipeline/reduce.hpp"

#include "app/pipeline/provenance.hpp"
#include "app/pipeline/stop.hpp"
#include "app/pipeline/worker_pool.hpp"
#include "campaign/records.hpp"
#include "core/digest.hpp"
#include "core/files.hpp"
#include "core/lease.hpp"
#include "core/stopwatch.hpp"
#include "runtime/artifact.hpp"
#include "runtime/design_domain.hpp"

namespace fieldcast::app {
namespace {

/// The workers of a reduction, which have checked its study.
class Reducers {
 public:
  Reducers(const Plan& plan, int count, const RunOptions& options)
      : pool(plan, {count, true, options.ranks_per_point, options.launcher}, options.notify,
             "open_reduction") {
    if (pool.description().at("needs_design") == true) static_cast<void>(plan.required_design());
    if (!plan.design) return;
    if (plan.design->type == "adaptive" || plan.design->cheap || plan.design->replications > 0)
      throw InputError(
          plan.study.root.at("design").place(),
          "adaptive, cheap and replicated runs serve a surrogate, and this study makes "
          "a reduced model. Give it a plain design.");
    for (const auto& request : campaign::design_requests(*plan.design, plan.study.inputs))
      design.push_back(campaign::to_record(request));
  }

  WorkerPool pool;
  Json design = Json::array();
};

Json reduction_provenance(const Plan& plan, const WorkerPool& workers) {
  const auto& study = plan.study;
  const auto stated = Json::parse(study.root.canonical());
  auto provenance = study_provenance(plan);
  provenance.update({{"model", workers.provenance()},
                     {"model_settings", model_settings(plan)},
                     {"output_settings", stated.value("outputs", Json::object())},
                     {"reduced_settings", stated.at("reduced")},
                     {"reference", named_values(study.inputs, nominal_values(study.inputs))}});
  return provenance;
}

/// Equal for two runs if they would publish the same model. The canonical study has lost the order
/// of its inputs and outputs, which the artifact keeps.
std::string reduction_key(const Plan& plan, const Json& provenance, const Json& design) {
  auto text =
      fmt::format("{} {} {} {}", provenance.at("study_digest").dump(),
                  provenance.at("model").dump(), provenance.at("reference").dump(), design.dump());
  if (const auto outputs = Section::parse(plan.text, plan.file).find("outputs"))
    for (const auto& entry : outputs->section().entries()) text += " " + entry.first;
  return digest(text);
}

void refuse_unused_gate(const Plan& plan) {
  if (const auto gate = plan.study.root.find("quality"))
    throw InputError(gate->place(),
                     "judges a surrogate, and this study makes a reduced model. Leave it out, and "
                     "state the accuracy that you need in [reduced].");
}

}  // namespace

Json outline_reduced(const Plan& plan, const RunOptions& options) {
  refuse_unused_gate(plan);
  const Reducers workers(plan, 1, options);
  auto outline = workers.pool.description().at("outline");
  if (plan.design) outline["points"] = {{"total", workers.design.size()}};
  return outline;
}

RunOutcome build_reduced(const Plan& plan, const RunOptions& options) {
  refuse_unused_gate(plan);
  if (plan.convergence)
    options.notify("A reduced model is built on the study's own mesh. Check it with `converge`.");
  const Stopwatch stopwatch;
  Reducers workers(plan, options.workers, options);
  auto provenance = reduction_provenance(plan, workers.pool);
  const auto key = reduction_key(plan, provenance, workers.design);

  const auto folder = absolute(options.folder).lexically_normal();
  const Lease lease(folder);
  const auto draft = folder / "draft.fcast";
  const auto receipt = folder / "reduced.key";
  RunOutcome outcome{.results = folder / "results.csv"};
  const auto receipt_text = [&] { return key + " " + digest(read_file(outcome.results)) + "\n"; };

  const Store store(options.store);
  const auto known = store.find(plan.study.name, key);
  if (known && exists(receipt) && exists(outcome.results) && read_file(receipt) == receipt_text()) {
    outcome.published = *known;
    outcome.manifest = load_manifest(known->file);
    if (outcome.manifest["quality"]["passed"] == true)
      store.make_current(plan.study.name, known->version);
    return outcome;
  }

  // What another study left must not pass for the outcome of a run that is cut short.
  for (const auto& file : {outcome.results, folder / "report.html"}) remove(file);
  provenance.update(workers.pool.ask_all({{"reduce",
                                           {{"folder", folder.string()},
                                            {"design", workers.design},
                                            {"artifact", draft.string()},
                                            {"results", outcome.results.string()}}}}));
  provenance["cost"] = {{"core_seconds", stopwatch.seconds() * options.workers},
                        {"workers", options.workers}};
  provenance["study_text"] = plan.text;

  auto artifact = load_artifact(draft);
  record_design_domain(artifact, plan.study.inputs,
                       plan.design ? plan.design->constraints : std::vector<Constraint>());
  auto& manifest = artifact.manifest;
  manifest["provenance"].update(provenance);
  if (!manifest.contains("quality")) manifest["quality"] = {{"passed", true}};
  const bool passed = manifest["quality"].at("passed");
  throw_if_stopped();
  lease.check();
  outcome.published = store.publish(plan.study.name, key, std::move(artifact), passed);
  outcome.manifest = load_manifest(outcome.published.file);
  write_file(receipt, receipt_text());
  remove(draft);
  return outcome;
}

}  // namespace fieldcast::app
