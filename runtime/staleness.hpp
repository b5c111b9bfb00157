#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "core/json.hpp"

namespace fieldcast {

/// The name under which the store keeps the versions of a study's field model.
[[nodiscard]] inline std::string field_model_name(const std::string& study) {
  return study + ".model";
}

/// Says that an update of an artifact's field model has changed a value that the artifact rests on.
struct Staleness {
  std::string built_on;  ///< "tower.model@1". Empty for the study as it was written.
  std::string current;   ///< "tower.model@2".
  std::string rebuild;   ///< The shell command that builds it on the current version.

  [[nodiscard]] std::string message() const;
};

/// Whether a use of an artifact leaves that input at its nominal value.
using TakesNominal = std::function<bool(const std::string& input)>;

/// Nothing unless the current version of the field model of the artifact in `file` has another
/// value for something that the artifact holds fixed, or that its use `takes_nominal`, or has an
/// input beyond its range. An empty `store` means the one that holds `file`, or else the default
/// one. It reads at most two manifests, so it may be called often.
[[nodiscard]] std::optional<Staleness> staleness(const Json& manifest,
                                                 const std::filesystem::path& file,
                                                 const std::filesystem::path& store = {},
                                                 const TakesNominal& takes_nominal = {});

}  // namespace fieldcast
