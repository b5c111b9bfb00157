#include "runtime/components/components.hpp"

#include <fmt/format.h>

#include <numeric>

#include "runtime/format/artifact_reader.hpp"
#include "runtime/parametric/pencil.hpp"

namespace fieldcast {
namespace {

constexpr double largest_assembly = 4000;

Json store_component(const Component& component, const std::string& folder, Artifact& artifact) {
  artifact.add_array(folder + "/coordinates", component.coordinates);
  auto variants = Json::array();
  for (const auto& variant : component.variants) {
    const auto path = fmt::format("{}/{}/", folder, variants.size());
    artifact.add_array(path + "stiffness", variant.stiffness);
    artifact.add_array(path + "mass", variant.mass);
    artifact.add_array(path + "load", variant.load);
    artifact.add_array(path + "rows", variant.rows);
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
  auto& manifest = artifact.manifest;
  manifest.document["library"] = record;
  for (std::size_t i = 0; i < library.outputs.size(); ++i) {
    manifest.document["outputs"][i]["rows"] = library.row_counts[i];
    manifest.outputs[i].accuracy = {.kind = "estimate",
                                    .max_error = library.errors[i],
                                    .max_relative_error = library.relative_errors[i]};
  }
  return artifact;
}

ComponentLibrary read_component_library(const Artifact& artifact) try {
  const ArtifactReader reader(artifact, "components");
  const auto& document = artifact.manifest.document;
  const auto& record = document.at("library");
  ComponentLibrary library{.size = reader.count(record.at("size"), largest_assembly),
                           .outputs = reader.outputs(),
                           .rigid = reader.count(record.at("rigid"), 6),
                           .shift = record.at("shift")};
  library.modes = reader.count(record.at("modes"), library.outputs.size());
  reader.require(library.modes > 0 && library.rigid + library.modes <= library.size, "modes");
  for (std::size_t i = 0; i < library.outputs.size(); ++i) {
    const auto& accuracy = artifact.manifest.outputs[i].accuracy;
    library.row_counts.push_back(
        reader.count(document.at("outputs").at(i).at("rows"), i < library.modes ? 0 : 6));
    library.errors.push_back(reader.stated(accuracy.max_error, "max_error"));
    library.relative_errors.push_back(
        reader.stated(accuracy.max_relative_error.value_or(0), "max_relative_error"));
  }
  library.joints = load_component(reader, record.at("joints"), "joints", library);
  for (const auto& component : record.at("components"))
    library.components.push_back(load_component(
        reader, component, fmt::format("components/{}", library.components.size()), library));
  return library;
} catch (const Json::exception& error) {
  reject_incomplete(artifact, error);
}

}  // namespace fieldcast
