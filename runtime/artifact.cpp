#include "runtime/artifact.hpp"

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/json_text.hpp"
#include "core/version.hpp"
#include "runtime/format/entries.hpp"

namespace fieldcast {
namespace {

constexpr std::string_view array_suffix = ".npy";

}  // namespace

Artifact new_artifact(std::string_view kind) {
  Manifest manifest{.kind = std::string(kind), .written_by = std::string(version())};
  manifest.document = manifest.json();
  return {.manifest = std::move(manifest)};
}

Artifact new_artifact(std::string_view kind, std::span<const Input> inputs,
                      std::span<const Output> outputs) {
  auto artifact = new_artifact(kind);
  auto& manifest = artifact.manifest;
  for (const auto& input : inputs) manifest.inputs.emplace_back(input).integer = false;
  for (const auto& output : outputs) manifest.outputs.push_back({output});
  // These lists are stored even if they are empty, and ahead of the kind's own keys.
  for (const auto* list : {"inputs", "outputs", "notes"}) manifest.document[list] = Json::array();
  manifest.document = manifest.json();
  return artifact;
}

void add_grid(Artifact& artifact, const Grid& grid) {
  artifact.arrays["grid/points"] = {{grid.points.size() / 3, 3}, grid.points};
  artifact.add_array("grid/connectivity", grid.connectivity);
  artifact.add_array("grid/ends", grid.ends);
  artifact.add_array("grid/types", grid.types);
}

std::vector<ZipEntry> artifact_entries(const Artifact& artifact) {
  std::vector<ZipEntry> entries{
      {std::string(manifest_entry),
       artifact.manifest.json().dump(2, ' ', false, Json::error_handler_t::replace)}};
  for (const auto& [name, array] : artifact.arrays)
    entries.push_back({name + std::string(array_suffix), encode_npy(array)});
  return entries;
}

Manifest parse_manifest(std::string_view text, const std::string& file) {
  Json json;
  try {
    json = parse_json(text, "");
  } catch (const InputError&) {
    reject_damaged(file, "its manifest cannot be read");
  }
  return Manifest::read(std::move(json), file);
}

bool is_array_entry(std::string_view name) { return name.ends_with(array_suffix); }

void add_array_entry(Artifact& artifact, std::string_view name, std::string_view bytes) {
  auto array = decode_npy(bytes);
  if (!array) reject_damaged(artifact.file, fmt::format("{} is not an array of doubles", name));
  if (!artifact.arrays.emplace(name.substr(0, name.size() - array_suffix.size()), std::move(*array))
           .second)
    reject_damaged(artifact.file, fmt::format("it holds {} twice", name));
}

Artifact load_unpacked(const std::filesystem::path& folder) {
  Artifact artifact{.manifest = parse_manifest(read_file(folder / manifest_entry), folder.string()),
                    .file = folder.string()};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
    if (const auto name = entry.path().lexically_relative(folder).generic_string();
        is_array_entry(name))
      add_array_entry(artifact, name, read_file(entry.path()));
  return artifact;
}

void reject_damaged(const std::string& file, std::string_view cause) {
  throw InputError({file}, "is damaged: {}. Copy the artifact again, or rebuild it.", cause);
}

}  // namespace fieldcast
