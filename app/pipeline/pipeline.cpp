#include "app/pipeline/pipeline.hpp"

#include "app/pipeline/audit.hpp"
#include "app/pipeline/builder.hpp"
#include "app/pipeline/campaign_run.hpp"
#include "app/pipeline/mesh_error.hpp"
#include "app/pipeline/provenance.hpp"
#include "app/pipeline/stop.hpp"
#include "core/digest.hpp"

namespace fieldcast::app {
namespace {

/// Increment this whenever the audit or the quality gate changes, so that artifacts are rebuilt.
constexpr int audit_revision = 2;

/// Equal for two runs if they would publish the same artifact, whatever they cost.
std::string publication_key(const Plan& plan, const Builder& builder) {
  return digest(fmt::format("{} {} {} {}", study_provenance(plan).at("study_digest").dump(),
                            artifact_format, audit_revision, builder.identity()));
}

/// A version passes if its builder, the study's own limits and the audit all pass it.
QualityRecord judge_quality(const Plan& plan, const Manifest& manifest, const Audit& audit) {
  auto quality = manifest.quality.value_or(QualityRecord());
  quality.checks = plan.gate.judge(manifest);
  quality.checks.insert(quality.checks.end(), audit.checks.begin(), audit.checks.end());
  for (const auto& check : quality.checks) {
    if (check.passed) continue;
    quality.passed = false;
    if (quality.reason.empty())
      quality.reason = plan.reduced ? "The audit found an error beyond the tolerance. Narrow the "
                                      "ranges, or raise reduced.tolerance."
                                    : "Raise design.points, or narrow the ranges.";
  }
  return quality;
}

Artifact audited(const Plan& plan, Draft&& draft) {
  auto& [artifact, evidence] = draft;
  auto audit = audit_artifact(artifact, evidence);
  auto allowances = fit_mesh_error(artifact, evidence);
  allowances.misses = std::move(audit.misses);
  artifact.manifest.allowances = std::move(allowances);
  const auto limits = artifact.manifest.document.value(
      Json::json_pointer("/provenance/model/limits"), Json::object());
  for (auto& output : artifact.manifest.outputs)
    if (limits.contains(output.name)) output.limit = limits.at(output.name).get<double>();
  artifact.manifest.quality = judge_quality(plan, artifact.manifest, audit);
  return std::move(artifact);
}

}  // namespace

Published publish_version(const Store& store, const std::string& name, const std::string& key,
                          Artifact& artifact) {
  auto published = store.publish(name, key, artifact, !artifact.manifest.failed_gate());
  // An earlier fit to the same points may differ, and a manifest suits only its own arrays.
  if (published.is_new)
    artifact.manifest = load_manifest(published.file);
  else
    artifact = load_artifact(published.file);
  return published;
}

RunOutcome run_study(Plan plan, const RunOptions& options) {
  const auto builder =
      plan.reduced ? reduction_builder(plan, options) : surrogate_builder(plan, options);
  const auto folder = absolute(options.folder).lexically_normal();
  RunOutcome outcome{.results = folder / results_file};
  if (!plan.reduced) outcome.report = folder / report_file;

  const Store store(options.store);
  const auto key = publication_key(plan, *builder);
  if (const auto known = store.find(plan.study.name, key);
      known && builder->has_recorded(key, known->version)) {
    outcome.published = *known;
    outcome.manifest = load_manifest(known->file);
    if (!outcome.manifest.failed_gate()) store.make_current(plan.study.name, known->version);
    return outcome;
  }
  store.check_writable(plan.study.name);
  auto artifact = audited(plan, builder->build());
  throw_if_stopped();
  outcome.published = publish_version(store, plan.study.name, key, artifact);
  outcome.manifest = artifact.manifest;
  builder->record(std::move(artifact));
  return outcome;
}

}  // namespace fieldcast::app
