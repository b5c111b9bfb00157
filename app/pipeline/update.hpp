#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>

#include "app/pipeline/plan.hpp"

namespace fieldcast::app {

struct UpdateOptions {
  std::filesystem::path measured;
  std::filesystem::path folder;
  std::filesystem::path store;  ///< Empty for the default one.
  std::string model;            ///< The version to start from, as adopt_field_model() takes it.
  std::optional<int> ranks;
  std::optional<int> samples;  ///< In place of the study's, like the seed.
  std::optional<int> seed;
  bool trial = false;  ///< Whether to publish nothing.
  Notify notify;
};

/// Updates the study's model from measured modes or outputs, publishes it as the next version, and
/// writes the report and the posterior's samples. Returns what `update --json` prints.
[[nodiscard]] Json update_model(Plan plan, const UpdateOptions& options);

}  // namespace fieldcast::app
