#include "runtime/artifact.hpp"

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/json_text.hpp"
#include "core/version.hpp"
#include "runtime/format/entries.hpp"
#include "runtime/format/npy.hpp"

namespace fieldcast {
namespace {

constexpr std::string_view array_suffix = ".npy";

Json json_or_null(std::string_view text) {
  try {
    return parse_json(text, "");
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace

Json& Artifact::output(std::string_view name) {
  for (auto& entry : manifest.at("outputs"))
    if (entry.at("name") == name) return entry;
  throw InputError({file}, "has no output '{}'.", name);
}

Artifact new_artifact(std::string_view kind) {
  return {.manifest = {{"format", "fieldcast"},
                       {"format_version", artifact_format},
                       {"kind", kind},
                       {"written_by", version()}}};
}

std::vector<ZipEntry> artifact_entries(const Artifact& artifact) {
  std::vector<ZipEntry> entries{
      {std::string(manifest_entry),
       artifact.manifest.dump(2, ' ', false, Json::error_handler_t::replace)}};
  for (const auto& [name, array] : artifact.arrays)
    entries.push_back({name + std::string(array_suffix), encode_npy(array)});
  return entries;
}

Json parse_manifest(std::string_view text, const std::string& file) {
  auto manifest = json_or_null(text);
  if (!manifest.is_object() || manifest["format"] != "fieldcast" ||
      !manifest["format_version"].is_number_unsigned() || manifest["format_version"] == 0)
    reject_damaged(file, "its manifest cannot be read");
  if (manifest["format_version"].get<std::uint64_t>() > artifact_format)
    throw InputError({file}, "has format {}, but this release reads up to {}. Upgrade fieldcast.",
                     manifest["format_version"].dump(), artifact_format);
  if (!manifest["kind"].is_string()) reject_damaged(file, "its manifest names no kind");
  return manifest;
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
