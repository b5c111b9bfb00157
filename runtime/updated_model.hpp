#pragma once

#include "runtime/artifact.hpp"

namespace fieldcast {

/// What the program acts on in an artifact of the kind "model", which `fieldcast update` publishes.
struct UpdatedModel {
  std::string parent;  ///< NAME@VERSION, or empty for the study as it was written.
  std::string task;    ///< A digest that is equal for a repeated update.
  std::vector<std::pair<std::string, double>> parameters;  ///< Each input and its new value.
};

/// `result` is the update's record, in which "samples" holds a column for each parameter.
[[nodiscard]] Artifact updated_model_artifact(const std::string& parent, const std::string& task,
                                              const Json& measurements, Json result);

/// Throws InputError, naming `file`, if the manifest is damaged or of another kind.
[[nodiscard]] UpdatedModel read_updated_model(const Manifest& manifest, const std::string& file);

}  // namespace fieldcast
