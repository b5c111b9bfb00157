#include "app/pipeline/reference_point.hpp"

#include <nlohmann/json.hpp>

#include "app/pipeline/provenance.hpp"
#include "core/files.hpp"

namespace fieldcast::app {
namespace {

constexpr const char* reference_file = "reference.json";

}  // namespace

void restore_reference(Plan& plan, const std::filesystem::path& folder, const Notify& notify) {
  if (!exists(folder / reference_file)) return;
  auto saved = Json::parse(read_file(folder / reference_file), nullptr, false);
  if (!saved.is_object() || saved["model_settings"] != model_settings(plan)) return;
  if (saved.value("field_model", Json(0)) != plan.field_model.version) return;

  const auto stated = Json::parse(plan.study.root.at("inputs").canonical());
  for (auto& input : plan.study.inputs) {
    const auto& frozen = saved["inputs"][input.name];
    if (stated.at(input.name).contains("nominal") || !frozen.is_number() || frozen < input.low ||
        frozen > input.high || frozen == input.nominal)
      continue;
    input.nominal = frozen;
    notify(fmt::format("{} keeps the nominal value {:g} from this folder's first run.", input.name,
                       input.nominal));
  }
}

void save_reference(const Plan& plan, const std::filesystem::path& folder) {
  const Json saved{{"version", 1},
                   {"inputs", named_values(plan.study.inputs, nominal_values(plan.study.inputs))},
                   {"model_settings", model_settings(plan)},
                   {"field_model", plan.field_model.version}};
  write_file(folder / reference_file, saved.dump(2) + "\n");
}

}  // namespace fieldcast::app
