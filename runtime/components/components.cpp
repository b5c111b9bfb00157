#include "runtime/components/components.hpp"

#include <fmt/format.h>

#include <numeric>

#include "runtime/format/reduced.hpp"
#include "runtime/parametric/pencil.hpp"

namespace fieldcast {
namespace {

constexpr double largest_assembly = 4000;

Json store_component(const Component& component, const std::string& folder, Artifact& artifact) {
  const auto add = [&](const std::string& name, const auto& values) {
    artifact.arrays[name] = {{values.size()}, {values.begin(), values.end()}};
  };
  add(folder + "/coordinates", component.coordinates);
  auto variants = Json::array();
  for (const auto& variant : component.variants) {
    const auto path = fmt::format("{}/{}/", folder, variants.size());
    add(path + "stiffness", variant.stiffness);
    add(path + "mass", variant.mass);
    add(path + "load", variant.load);
    add(path + "rows", variant.rows);
    variants.push_back({{"name", variant.name}, {"prior", variant.prior}});
  }
  return {{"name", component.name}, {"variants", variants}};
}

Component load_component(const ArtifactReader& reader, const Json& record,
                         const std::string& folder, const ComponentLibrary& library) {
  Component component{record.at("name")};
  double least = 0;
  for (const double coordinate : reader.array(folder + "/coordinates")) {
    reader.require(coordinate >= least && coordinate < static_cast<double>(library.size),
                   "coordinates");
    component.coordinates.push_back(static_cast<std::size_t>(coordinate));
    least = coordinate + 1;
  }
  const auto size = component.coordinates.size();
  for (const auto& variant : record.at("variants")) {
    const auto path = fmt::format("{}/{}/", folder, component.variants.size());
    component.variants.push_back({variant.at("name"), variant.at("prior"),
                                  reader.array(path + "stiffness", packed_size(size)),
                                  reader.array(path + "mass", packed_size(size)),
                                  reader.array(path + "load", size),
                                  reader.array(path + "rows", library.rows() * size)});
    reader.require(component.variants.back().prior > 0, "priors");
  }
  reader.require(!component.variants.empty(), "variants");
  return component;
}

}  // namespace

std::vector<Input> ComponentLibrary::inputs() const {
  std::vector<Input> found;
  found.reserve(components.size());
  for (const auto& component : components)
    found.push_back({.name = component.name,
                     .high = static_cast<double>(component.variants.size() - 1),
                     .nominal = 0,
                     .integer = true});
  return found;
}

std::size_t ComponentLibrary::rows() const {
  return std::reduce(row_counts.begin(), row_counts.end());
}

Artifact to_artifact(const ComponentLibrary& library) {
  auto artifact = new_artifact("components", library.inputs(), library.outputs);
  Json record{{"size", library.size},
              {"modes", library.modes},
              {"rigid", library.rigid},
              {"shift", library.shift},
              {"joints", store_component(library.joints, "joints", artifact)}};
  for (std::size_t i = 0; i < library.components.size(); ++i)
    record["components"].push_back(
        store_component(library.components[i], fmt::format("components/{}", i), artifact));
  artifact.manifest["library"] = record;
  for (std::size_t i = 0; i < library.outputs.size(); ++i)
    artifact.manifest["outputs"][i].update(
        {{"rows", library.row_counts[i]},
         {"accuracy",
          {{"kind", "estimate"},
           {"max_error", library.errors[i]},
           {"max_relative_error", library.relative_errors[i]}}}});
  return artifact;
}

ComponentLibrary read_component_library(const Artifact& artifact) {
  const ArtifactReader reader(artifact, "components");
  try {
    const auto& record = artifact.manifest.at("library");
    ComponentLibrary library{.size = reader.count(record.at("size"), largest_assembly),
                             .outputs = reader.outputs(),
                             .rigid = reader.count(record.at("rigid"), 6),
                             .shift = record.at("shift")};
    library.modes = reader.count(record.at("modes"), static_cast<double>(library.outputs.size()));
    reader.require(library.modes > 0 && library.rigid + library.modes <= library.size, "modes");
    for (const auto& output : artifact.manifest.at("outputs")) {
      library.row_counts.push_back(
          reader.count(output.at("rows"), library.errors.size() < library.modes ? 0 : 6));
      library.errors.push_back(output.at("accuracy").at("max_error"));
      library.relative_errors.push_back(output.at("accuracy").value("max_relative_error", 0.0));
    }
    library.joints = load_component(reader, record.at("joints"), "joints", library);
    for (const auto& component : record.at("components"))
      library.components.push_back(load_component(
          reader, component, fmt::format("components/{}", library.components.size()), library));
    return library;
  } catch (const Json::exception& error) {
    reject_damaged(artifact.file, fmt::format("its manifest is incomplete ({})", error.what()));
  }
}

}  // namespace fieldcast
