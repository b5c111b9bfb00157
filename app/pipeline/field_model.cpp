#include "app/pipeline/field_model.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/table.hpp"
#include "runtime/store.hpp"
#include "updating/options.hpp"

namespace fieldcast::app {
namespace {

/// Returns the inputs that it moved.
std::vector<Input*> adopt_values(Plan& plan, const std::filesystem::path& store,
                                 const std::string& reference, const Notify& notify, bool exactly) {
  if (reference == "none" || (reference.empty() && !Store(store).current(plan.field_model.name)))
    return {};
  const auto model = load_field_model(
      resolve_artifact(reference.empty() ? plan.field_model.name : reference, store));
  plan.field_model = {model.manifest.at("name"), model.manifest.at("version")};
  const auto title = fmt::format("{}@{}", plan.field_model.name, plan.field_model.version);

  auto& inputs = plan.study.inputs;
  std::vector<Input*> moved;
  std::vector<std::string> values;
  for (const auto& item : model.manifest.at("parameters").items()) {
    const double value = item.value().at("value");
    const auto input = std::find_if(inputs.begin(), inputs.end(),
                                    [&](const Input& one) { return one.name == item.key(); });
    if (input == inputs.end()) {
      notify(fmt::format("warning: {} has {} = {:.6g}, but the study has no such input to take it.",
                         title, item.key(), value));
      continue;
    }
    input->nominal = std::clamp(value, input->low, input->high);
    if (exactly && input->nominal != value)
      throw InputError({plan.file.string(), 0, "inputs." + input->name},
                       "is {:g} in {}, which is outside its range. Widen that, or set the updated "
                       "model aside with --model none.",
                       value, title);
    moved.push_back(&*input);
    values.push_back(fmt::format("{} = {:.6g}", input->name, input->nominal));
  }
  if (!moved.empty())
    notify(fmt::format("The nominal values are those of {}: {}.", title, fmt::join(values, ", ")));
  return moved;
}

}  // namespace

Artifact load_field_model(const std::filesystem::path& file) {
  auto model = load_artifact(file);
  auto& manifest = model.manifest;
  if (manifest["kind"] != "model")
    throw InputError({model.file},
                     "is not a version of a field model. Those come from `fieldcast update`, and "
                     "are named STUDY.model.");
  const auto& parameters = manifest["parameters"];
  const auto has_value = [](const Json& one) {
    return one.contains("value") && one["value"].is_number();
  };
  const auto& shape = model.arrays["samples"].shape;
  if (!manifest["name"].is_string() || !manifest["version"].is_number_integer() ||
      !parameters.is_object() || !std::all_of(parameters.begin(), parameters.end(), has_value) ||
      shape.size() != 2 || shape[1] != parameters.size())
    reject_damaged(model.file, "its parameters cannot be read");
  return model;
}

void adopt_field_model(Plan& plan, const std::filesystem::path& store, const std::string& reference,
                       const Notify& notify, bool exactly) {
  adopt_values(plan, store, reference, notify, exactly);
}

void adopt_for_campaign(Plan& plan, const std::filesystem::path& store,
                        const std::string& reference, const Notify& notify) {
  const bool hold = updating::Options(plan.study).hold && !plan.reduced;
  for (auto* input : adopt_values(plan, store, reference, notify, true))
    if (hold) input->low = input->high = input->nominal;
}

std::string samples_table(const Artifact& model) {
  TableWriter table;
  for (const auto& item : model.manifest.at("parameters").items()) table.text(item.key());
  table.end_row();
  const auto& [shape, values] = model.arrays.at("samples");
  for (std::size_t k = 0; k < values.size(); ++k) {
    table.number(values[k]);
    if ((k + 1) % shape[1] == 0) table.end_row();
  }
  return table.take();
}

std::vector<Json> lineage_of(Json manifest, const std::filesystem::path& store) {
  std::vector<Json> lineage;
  lineage.push_back(std::move(manifest));
  // A parent is older than its child, but one from another name could lead in a circle.
  constexpr std::size_t most = 200;
  while (lineage.front()["parent"].is_string() && lineage.size() < most) {
    try {
      lineage.insert(lineage.begin(),
                     load_manifest(resolve_artifact(lineage.front()["parent"], store)));
    } catch (const InputError&) {
      break;
    }
  }
  return lineage;
}

}  // namespace fieldcast::app
