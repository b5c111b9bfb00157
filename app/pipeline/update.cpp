#include "app/pipeline/update.hpp"

#include "app/pipeline/field_model.hpp"
#include "app/pipeline/pipeline.hpp"
#include "app/pipeline/provenance.hpp"
#include "app/pipeline/stop.hpp"
#include "app/pipeline/worker_pool.hpp"
#include "app/report/update_report.hpp"
#include "campaign/campaign.hpp"
#include "core/digest.hpp"
#include "core/files.hpp"
#include "runtime/store.hpp"
#include "runtime/updated_model.hpp"
#include "updating/calibration.hpp"
#include "updating/measurements/measured_modes.hpp"

namespace fieldcast::app {
namespace {

/// What an update found, and the provenance of the model that it ran.
struct Finding {
  Json record;
  Json provenance;
};

updating::Options settings_for(const Plan& plan, const UpdateOptions& options) {
  updating::Options settings(plan.study);
  settings.samples = options.samples.value_or(settings.samples);
  if (settings.samples < updating::fewest_samples || settings.samples > updating::most_samples)
    throw InputError({.key = "--samples"}, "is {}. Give a number from {} to {}.", settings.samples,
                     updating::fewest_samples, updating::most_samples);
  if (options.seed) settings.seed = *options.seed;
  return settings;
}

bool measures_outputs(const Plan& plan, const std::filesystem::path& measured) {
  const auto stated = Json::parse(plan.study.root.canonical());
  const auto names = stated.value("outputs", Json::object());
  std::vector<Output> outputs;
  for (const auto& item : names.items()) outputs.push_back({item.key()});
  const auto& model = stated.at("model");
  const auto type = model.contains("type") ? model["type"] : Json();
  return updating::holds_readings(measured, outputs, type == "modal" || type == "dynamic");
}

Finding update_from_modes(const Plan& plan, const updating::Options& settings,
                          const UpdateOptions& options) {
  // The workers read the file again. Here, a bad one is refused before any meshing.
  for (const auto& note : updating::read_modes(options.measured, settings).notes)
    options.notify(note);
  WorkerPool workers(plan, {.count = options.ranks.value_or(1), .together = true}, options.notify);
  const Json order{{"measured", options.measured.string()},
                   {"samples", settings.samples},
                   {"seed", settings.seed}};
  return {workers.ask_all({{"update", order}}), model_provenance(plan, workers)};
}

Finding update_from_outputs(const Plan& plan, const updating::Options& settings,
                            const UpdateOptions& options) {
  const auto& inputs = plan.study.inputs;
  const int useful = static_cast<int>(inputs.size()) + 1;
  WorkerPool workers(plan, {options.ranks.value_or(std::min(available_cores(), useful))},
                     options.notify);
  const auto measured = updating::read_readings(options.measured, inputs, workers.outputs());
  for (const auto& note : measured.notes) options.notify(note);
  const auto provenance = model_provenance(plan, workers);
  stop_on_signals();
  campaign::Journal journal(options.folder, options.notify);
  campaign::Campaign model(workers, journal, {provenance.at("model_digest"), true});
  return {updating::calibrate(model, inputs, measured, settings, options.notify), provenance};
}

/// The same study and measurements start where they did before, so that repeating a command gives
/// the same version, and not its child.
std::string starting_version(const Store& store, const std::string& name, const std::string& task) {
  const auto current = store.current(name);
  if (!current) return "none";
  const auto file = store.resolve(name);
  const auto model = read_updated_model(load_manifest(file), file.string());
  if (model.task != task) return name;
  return model.parent.empty() ? "none" : model.parent;
}

}  // namespace

Json update_model(Plan plan, const UpdateOptions& options) {
  const auto settings = settings_for(plan, options);
  const Json measurements{{"file", options.measured.filename().string()},
                          {"digest", digest(read_file(options.measured))}};
  const auto task = digest(
      fmt::format("{} {} {} {} {}", plan.study.root.canonical(), measurements["digest"].dump(),
                  settings.nodes.empty() ? "" : digest(read_file(settings.nodes)), settings.samples,
                  settings.seed));
  const Store store(options.store);
  const auto name = plan.field_model.name;
  if (!options.trial) store.check_writable(name);
  adopt_field_model(plan, store.folder(),
                    options.model.empty() ? starting_version(store, name, task) : options.model,
                    options.notify, false);

  auto finding =
      (measures_outputs(plan, options.measured) ? update_from_outputs : update_from_modes)(
          plan, settings, options);
  const auto key = digest(task + finding.provenance.at("model_digest").dump() +
                          finding.provenance.at("field_model").dump());
  Json result{{"name", name}};
  result.update(finding.record);
  result.erase("samples");
  const auto& start = plan.field_model;
  const auto parent = start.version > 0 ? fmt::format("{}@{}", start.name, start.version) : "";
  result["parent"] = parent.empty() ? Json() : Json(parent);
  auto artifact = updated_model_artifact(parent, task, measurements, std::move(finding.record));
  finding.provenance["study_text"] = plan.text;
  artifact.manifest.add_provenance(finding.provenance);
  artifact.manifest.name = name;

  const auto folder = absolute(options.folder).lexically_normal();
  create_directories(folder);
  write_file(folder / "samples.csv", samples_table(artifact));
  if (!options.trial) {
    const auto published = publish_version(store, name, key, artifact);
    result.update({{"version", published.version},
                   {"new", published.is_new},
                   {"artifact", published.file.string()}});
  }
  write_file(folder / "report.html",
             report::render_update(artifact, lineage_of(artifact, store.folder())));
  result.update({{"samples", (folder / "samples.csv").string()},
                 {"report", (folder / "report.html").string()}});
  return result;
}

}  // namespace fieldcast::app
