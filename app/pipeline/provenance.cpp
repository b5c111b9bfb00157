#include "app/pipeline/provenance.hpp"

#include <nlohmann/json.hpp>

#include "core/digest.hpp"
#include "core/version.hpp"

namespace fieldcast::app {

Json study_provenance(const Plan& plan) {
  const Json field_model{{"name", plan.field_model.name}, {"version", plan.field_model.version}};
  const bool updated = plan.field_model.version > 0;
  Json provenance{{"fieldcast", version()},
                  {"study", plan.file.filename().string()},
                  {"study_digest", digest(plan.study.root.canonical() + plan.changes +
                                          (updated ? field_model.dump() : ""))},
                  {"field_model", field_model}};
  if (!plan.changes.empty()) provenance["study_changes"] = plan.changes;
  return provenance;
}

Json model_provenance(const Plan& plan, const Model& model) {
  const auto& study = plan.study;
  const auto stated = Json::parse(study.root.canonical());
  auto order = Json::array();
  for (const auto& output : model.outputs()) order.push_back(output.name);

  const Json decisive{{"model", model.provenance()},
                      {"model_settings", model_settings(plan)},
                      {"output_settings", stated.value("outputs", Json::object())},
                      {"reference", named_values(study.inputs, nominal_values(study.inputs))}};
  auto provenance = study_provenance(plan);
  provenance["model_digest"] = digest(decisive.dump() + order.dump());
  provenance.update(decisive);
  return provenance;
}

Json model_settings(const Plan& plan) {
  auto settings = Json::parse(plan.study.root.at("model").canonical());
  if (settings.is_object())
    settings.erase("timeout");  // It decides only whether there is a result.
  return settings;
}

Json named_values(std::span<const Input> inputs, std::span<const double> values) {
  auto named = Json::object();
  for (std::size_t i = 0; i < inputs.size(); ++i) named[inputs[i].name] = values[i];
  return named;
}

}  // namespace fieldcast::app
