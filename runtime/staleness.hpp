#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/json.hpp"

namespace fieldcast {

/// The name under which the store keeps the versions of a study's field model.
[[nodiscard]] inline std::string field_model_name(const std::string& study) {
  return study + ".model";
}

/// Says that an artifact's field model has been updated since the artifact was built.
struct Staleness {
  std::string built_on;  ///< "tower.model@1". Empty for the study as it was written.
  std::string current;   ///< "tower.model@2".
  std::string rebuild;   ///< The shell command that builds it on the current version.

  [[nodiscard]] std::string message() const;
};

/// Nothing if the artifact in `file` rests on the current version of its field model, or on no
/// field model. An empty `store` means the one that holds `file`, or else the default one. It lists
/// one folder, so it may be called often.
[[nodiscard]] std::optional<Staleness> staleness(const Json& manifest,
                                                 const std::filesystem::path& file,
                                                 const std::filesystem::path& store = {});

}  // namespace fieldcast
