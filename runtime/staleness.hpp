#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "runtime/format/manifest.hpp"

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

/// An artifact is stale if the current version of its field model has changed a value that the
/// artifact holds fixed or that the caller `takes_nominal`, or has moved an input out of its range.
/// An empty `store` means the one that holds `file`, or else the default one. This reads at most
/// two manifests, so it may be called often.
[[nodiscard]] std::optional<Staleness> staleness(const Manifest& manifest,
                                                 const std::filesystem::path& file,
                                                 const std::filesystem::path& store = {},
                                                 const TakesNominal& takes_nominal = {});

}  // namespace fieldcast
