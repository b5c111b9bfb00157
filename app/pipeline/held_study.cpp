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
  Plan plan(original.file, study.dump());
  std::ranges::copy(original.study.inputs, plan.study.inputs.begin());
  plan.field_model = original.field_model;
  return plan;
}

Json as_list(const Json& value) { return value.is_array() ? value : Json::array({value}); }

/// Gives one physical volume a material of its own: the one that it had, as `variant` alters it.
void alter_material(Json& materials, const Json& volume, const Json& variant) {
  Json own;
  for (const auto& material : materials)
    if (!material.contains("region") && own.is_null()) own = material;
  for (auto material = materials.begin(); material != materials.end(); ++material) {
    auto volumes = as_list(material->value("region", Json::array()));
    const auto found = std::find(volumes.begin(), volumes.end(), volume);
    if (found == volumes.end()) continue;
    own = *material;
    volumes.erase(found);
    (*material)["region"] = volumes;
    if (!volumes.empty()) break;
    // Members may still use it by its name.
    Json unused = *material;
    materials.erase(material);
    unused.erase("region");
    if (unused.contains("name")) materials.push_back(std::move(unused));
    break;
  }
  own.update(variant);
  own.erase("prior");
  own.erase("name");
  own["region"] = volume;
  materials.push_back(std::move(own));
}

constexpr std::array member_tables{"shells", "beams", "rods"};

/// Makes each entry of members name its material and its physical groups, which are among
/// `regions`.
void spell_out_members(Json& model, const Json& regions) {
  for (const auto* table : member_tables) {
    if (!model.contains(table)) continue;
    for (auto& entry : model[table]) {
      entry["on"] = as_list(entry.value("on", regions));
      if (entry.contains("material")) continue;
      auto& first = model["materials"][0];
      entry["material"] = first["name"] = first.value("name", "pristine");
    }
  }
}

/// The same for a physical group of shells, beams or rods. Returns false if it is not one.
bool alter_members(Json& model, const Json& group, const Json& variant) {
  auto& materials = model["materials"];
  for (const auto* table : member_tables)
    for (std::size_t i = 0; model.contains(table) && i < model[table].size(); ++i) {
      auto& entries = model[table];
      auto& groups = entries[i]["on"];
      const auto found = std::find(groups.begin(), groups.end(), group);
      if (found == groups.end()) continue;
      Json entry = entries[i];
      groups.erase(found);
      if (groups.empty()) entries.erase(i);
      Json own = *std::find_if(materials.begin(), materials.end(), [&](const Json& material) {
        return material.value("name", Json()) == entry["material"];
      });
      own.update(variant);
      own.erase("prior");
      own.erase("region");
      entry["material"] = own["name"] = fmt::format("variant {}", materials.size());
      entry["on"] = Json::array({group});
      entries.push_back(std::move(entry));
      materials.push_back(std::move(own));
      return true;
    }
  return false;
}

}  // namespace

std::vector<Plan> varied_studies(const Plan& plan) {
  const auto components = Json::parse(plan.study.root.canonical()).at("reduced").at("components");
  Json regions = Json::array();
  for (const auto& component : components)
    for (const auto& region : as_list(component.at("region"))) regions.push_back(region);
  auto pristine = full_model_tables(plan);
  spell_out_members(pristine["model"], regions);
  std::vector<Plan> plans;
  for (std::size_t rank = 0, tried = 0; plans.size() > tried || rank == 0; ++rank) {
    tried = plans.size();
    for (const int parity : {0, 1}) {
      auto study = pristine;
      for (int number = 0; const auto& component : components) {
        const auto variants = component.value("variants", Json::object());
        if (number++ % 2 != parity || rank >= variants.size()) continue;
        const auto& variant = *std::next(variants.begin(), rank);
        for (const auto& region : as_list(component.at("region")))
          if (!alter_members(study["model"], region, variant))
            alter_material(study["model"]["materials"], region, variant);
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
