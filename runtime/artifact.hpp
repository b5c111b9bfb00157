#pragma once

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "core/json.hpp"

namespace fieldcast {

/// The newest layout of an artifact that this release reads.
inline constexpr int artifact_format = 2;

/// Numbers in row-major order.
struct Array {
  std::vector<std::size_t> shape;
  std::vector<double> values;
};

/// The contents of a `.fcast` file, whatever kind of model it holds. docs/artifact-format.md
/// describes the manifest. Its "provenance" is free-form, and belongs to whoever made the training
/// data.
struct Artifact {
  Json manifest;
  std::map<std::string, Array> arrays;
  std::string file;  ///< Where it was loaded from, for messages.

  /// The entry of `manifest["outputs"]` with that name.
  [[nodiscard]] Json& output(std::string_view name);
};

/// An artifact whose manifest holds just its format and `kind`.
[[nodiscard]] Artifact new_artifact(std::string_view kind);

/// The bytes of the file. Equal artifacts give equal bytes.
[[nodiscard]] std::string encode_artifact(const Artifact& artifact);

/// Creates or replaces `file` atomically.
void save_artifact(const Artifact& artifact, const std::filesystem::path& file);

/// Throws InputError for a file that is damaged, of a newer format, or no artifact at all.
[[nodiscard]] Artifact load_artifact(const std::filesystem::path& file);

/// Like load_artifact, but leaves the arrays unread.
[[nodiscard]] Json load_manifest(const std::filesystem::path& file);

/// Throws the InputError for an artifact that is not as it was written.
[[noreturn]] void reject_damaged(const std::string& file, std::string_view cause);

}  // namespace fieldcast
