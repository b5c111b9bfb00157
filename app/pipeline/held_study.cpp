#include "app/pipeline/held_study.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/expression.hpp"

namespace fieldcast::app {
namespace {

/// What the full model reads of a study, with its inputs and outputs in the file's order.
Json full_model_tables(const Plan& plan) {
  const auto root = plan.study.root.untracked();
  Json study{{"name", plan.study.name},
             {"units", plan.study.units.name()},
             {"model", Json::parse(root.at("model").canonical())}};
  for (const auto* table : {"inputs", "outputs"})
    if (const auto found = root.find(table))
      for (const auto& [name, setting] : found->section().entries())
        study[table][name] = Json::parse(setting.canonical());
  return study;
}

Plan plan_of(const Json& study, const Plan& original) {
  Plan plan(std::filesystem::path(original.file) += ".json", study.dump());
  std::ranges::copy(original.study.inputs, plan.study.inputs.begin());
  plan.field_model = original.field_model;
  return plan;
}

Json as_list(const Json& value) { return value.is_array() ? value : Json::array({value}); }

/// Gives one physical volume a material of its own: the one that it had, as `variant` alters it.
void alter_material(Json& materials, const Json& volume, const Json& variant) {
  Json own;
  for (const auto& material : materials)
    if (!material.contains("region")) own = material;
  for (auto material = materials.begin(); material != materials.end(); ++material) {
    auto volumes = as_list(material->value("region", Json::array()));
    const auto found = std::find(volumes.begin(), volumes.end(), volume);
    if (found == volumes.end()) continue;
    own = *material;
    volumes.erase(found);
    (*material)["region"] = volumes;
    if (volumes.empty()) materials.erase(material);
    break;
  }
  own.update(variant);
  own.erase("prior");
  own["region"] = volume;
  materials.push_back(std::move(own));
}

}  // namespace

std::vector<Plan> varied_studies(const Plan& plan) {
  const auto components = Json::parse(plan.study.root.canonical()).at("reduced").at("components");
  std::vector<Plan> plans;
  for (std::size_t rank = 0, tried = 0; plans.size() > tried || rank == 0; ++rank) {
    tried = plans.size();
    for (const int parity : {0, 1}) {
      const auto pristine = full_model_tables(plan);
      auto study = pristine;
      auto& materials = study["model"]["materials"];
      for (int number = 0; const auto& component : components) {
        const auto variants = component.value("variants", Json::object());
        if (number++ % 2 != parity || rank >= variants.size()) continue;
        for (const auto& volume : as_list(component.at("region")))
          alter_material(materials, volume, *std::next(variants.begin(), rank));
      }
      if (study != pristine) plans.push_back(plan_of(study, plan));
    }
  }
  return plans;
}

Plan held_study(const Plan& plan, double period) {
  auto study = full_model_tables(plan);
  std::string held = "held_seconds";
  while (study["inputs"].contains(held)) held += '_';
  study["inputs"][held] = {{"range", {0, 1e15}}, {"nominal", 0}};
  const auto followed = [&](const Setting& time) {
    return fmt::format("{0} > 0 ? {0} : ({1})", held,
                       Expression(measured(time, measures::time), plan.study.inputs).text());
  };
  const auto root = plan.study.root.untracked();
  auto& model = study["model"];
  model["duration"] = followed(root.at("model").section().at("duration"));
  if (const auto outputs = root.find("outputs"))
    for (const auto& [name, output] : outputs->section().entries())
      if (const auto time = output.section().find("time"))
        study["outputs"][name]["time"] = followed(*time);
  if (model.at("type") == "dynamic") {
    // An automatic time step would resolve every mode that a step load excites, at great cost.
    constexpr int steps_a_period = 200, steps_a_run = 800;
    const std::string duration = model.at("duration");
    model["time_step"] = period > 0
                             ? fmt::format("min({}, {}) / {}", duration, period, steps_a_period)
                             : fmt::format("({}) / {}", duration, steps_a_run);
    model.erase("initial_state");
  }
  return plan_of(study, plan);
}

Plan resting_study(const Plan& plan) {
  auto study = full_model_tables(plan);
  auto& model = study["model"];
  model["initial_state"] = "equilibrium";
  model["time_step"] = model.at("duration");
  return plan_of(study, plan);
}

Plan frequency_study(const Plan& plan, std::span<const std::string> names) {
  auto study = full_model_tables(plan);
  auto& model = study["model"];
  for (const auto* key : {"loads", "gravity", "combination", "load_cases"}) model.erase(key);
  model.update({{"type", "modal"}, {"modes", names.size()}});
  study["outputs"] = Json::object();
  for (std::size_t i = 0; i < names.size(); ++i)
    study["outputs"][names[i]] = {{"quantity", "frequency"}, {"mode", i + 1}};
  return plan_of(study, plan);
}

}  // namespace fieldcast::app
