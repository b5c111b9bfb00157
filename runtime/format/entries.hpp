#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/artifact.hpp"

// An artifact as the files inside it. Only pack_zip() needs a zip library.
namespace fieldcast {

inline constexpr std::string_view manifest_entry = "manifest.json";

struct ZipEntry {
  std::string name;
  std::string bytes;
};

[[nodiscard]] std::vector<ZipEntry> artifact_entries(const Artifact& artifact);

/// Throws InputError, naming `file`, unless `text` is a manifest that this release reads.
[[nodiscard]] Manifest parse_manifest(std::string_view text, const std::string& file);

[[nodiscard]] bool is_array_entry(std::string_view name);
/// Throws InputError if `bytes` are not an array, or the artifact has that array already.
void add_array_entry(Artifact& artifact, std::string_view name, std::string_view bytes);

/// The artifact whose entries lie in `folder`.
[[nodiscard]] Artifact load_unpacked(const std::filesystem::path& folder);

/// Equal entries give equal bytes.
[[nodiscard]] std::string pack_zip(const std::vector<ZipEntry>& entries, bool compressed);

/// The array as a NumPy file: version 1.0, little-endian doubles, row-major.
[[nodiscard]] std::string encode_npy(const Array& array);

/// Returns nothing unless `bytes` are in the format that encode_npy() writes.
[[nodiscard]] std::optional<Array> decode_npy(std::string_view bytes);

}  // namespace fieldcast
