#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/grid.hpp"
#include "runtime/format/manifest.hpp"

namespace fieldcast {

/// Numbers in row-major order.
struct Array {
  std::vector<std::size_t> shape;
  std::vector<double> values;
};

/// The contents of a `.fcast` file, whatever kind of model it holds. docs/artifact-format.md
/// describes it.
struct Artifact {
  Manifest manifest;
  std::map<std::string, Array> arrays;
  std::string file;  ///< Where it was loaded from, for messages.

  /// Adds a one-dimensional array of any type of number.
  void add_array(const std::string& name, const auto& values) {
    arrays[name] = {{values.size()}, {values.begin(), values.end()}};
  }
};

/// An artifact whose manifest holds just its format and `kind`.
[[nodiscard]] Artifact new_artifact(std::string_view kind);
/// The same with the inputs and outputs of a model. Its kind decides how to mark integer inputs.
[[nodiscard]] Artifact new_artifact(std::string_view kind, std::span<const Input> inputs,
                                    std::span<const Output> outputs);

/// Adds the arrays "grid/...".
void add_grid(Artifact& artifact, const Grid& grid);

/// The bytes of the file. Equal artifacts give equal bytes.
[[nodiscard]] std::string encode_artifact(const Artifact& artifact);

/// Creates or replaces `file` atomically.
void save_artifact(const Artifact& artifact, const std::filesystem::path& file);

/// Throws InputError for a file that is damaged, of a newer format, or no artifact at all.
[[nodiscard]] Artifact load_artifact(const std::filesystem::path& file);

/// Like load_artifact, but leaves the arrays unread.
[[nodiscard]] Manifest load_manifest(const std::filesystem::path& file);

/// Throws the InputError for an artifact that is not as it was written.
[[noreturn]] void reject_damaged(const std::string& file, std::string_view cause);

}  // namespace fieldcast
