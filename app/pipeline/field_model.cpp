#include "app/pipeline/field_model.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/table.hpp"
#include "runtime/store.hpp"
#include "runtime/updated_model.hpp"
#include "updating/options.hpp"

namespace fieldcast::app {
namespace {

/// Sets nominal values from an updated model, and returns the inputs that it set.
std::vector<Input*> adopt_values(Plan& plan, const std::filesystem::path& store,
                                 const std::string& reference, const Notify& notify, bool exactly) {
  if (reference == "none" || (reference.empty() && !Store(store).current(plan.field_model.name)))
    return {};
  const auto model = load_field_model(
      resolve_artifact(reference.empty() ? plan.field_model.name : reference, store));
  plan.field_model = {model.manifest.name, model.manifest.version};
  const auto title = fmt::format("{}@{}", plan.field_model.name, plan.field_model.version);

  auto& inputs = plan.study.inputs;
  std::vector<Input*> moved;
  std::vector<std::string> values;
  for (const auto& [name, value] : read_updated_model(model.manifest, model.file).parameters) {
    const auto input = std::ranges::find(inputs, name, &Input::name);
    if (input == inputs.end()) {
      notify(fmt::format("warning: {} has {} = {:.6g}, but the study has no such input to take it.",
                         title, name, value));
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
  const auto parameters = read_updated_model(model.manifest, model.file).parameters;
  const auto& shape = model.arrays["samples"].shape;
  if (model.manifest.name.empty() || model.manifest.version == 0 || shape.size() != 2 ||
      shape[1] != parameters.size())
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
  for (const auto& parameter : read_updated_model(model.manifest, model.file).parameters)
    table.text(parameter.first);
  table.end_row();
  const auto& [shape, values] = model.arrays.at("samples");
  for (std::size_t k = 0; k < values.size(); ++k) {
    table.number(values[k]);
    if ((k + 1) % shape[1] == 0) table.end_row();
  }
  return table.take();
}

std::vector<Manifest> lineage_of(const Artifact& model, const std::filesystem::path& store) {
  std::vector lineage{model.manifest};
  auto parent = read_updated_model(model.manifest, model.file).parent;
  // A parent is older than its child, but one from another name could lead in a circle.
  constexpr std::size_t most = 200;
  while (!parent.empty() && lineage.size() < most) {
    try {
      lineage.insert(lineage.begin(), load_manifest(resolve_artifact(parent, store)));
      parent = read_updated_model(lineage.front(), parent).parent;
    } catch (const InputError&) {
      break;
    }
  }
  return lineage;
}

}  // namespace fieldcast::app
