#include "app/pipeline/provenance.hpp"

#include <fmt/ranges.h>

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

  Json decisive{{"model", model.provenance()},
                {"model_settings", model_settings(plan)},
                {"output_settings", stated.value("outputs", Json::object())},
                {"reference", named_values(study.inputs, nominal_values(study.inputs))}};
  if (decisive["model"].contains("body")) decisive["units"] = unit_settings(plan);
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

Json unit_settings(const Plan& plan) {
  Json settings{{"system", plan.study.units.name()}, {"inputs", Json::object()}};
  for (const auto& input : plan.study.inputs) settings["inputs"][input.name] = input.unit;
  return settings;
}

void show_body(const Plan& plan, const Json& model_provenance, const Notify& notify) {
  if (!model_provenance.contains("body")) return;
  const auto& body = model_provenance["body"];
  auto text =
      fmt::format("{} measures {:.4g} {}",
                  plan.study.inputs.empty() ? "The body" : "At the nominal inputs, the body",
                  fmt::join(body.at("size").get<std::vector<double>>(), " x "),
                  body.at("length_unit").get<std::string>());
  if (body.contains("mass"))
    text += fmt::format(" and weighs {:.7g} {}", body["mass"].get<double>(),
                        body.at("mass_unit").get<std::string>());
  notify(text + ".");
}

Json named_values(std::span<const Input> inputs, std::span<const double> values) {
  auto named = Json::object();
  for (std::size_t i = 0; i < inputs.size(); ++i) named[inputs[i].name] = values[i];
  return named;
}

}  // namespace fieldcast::app
