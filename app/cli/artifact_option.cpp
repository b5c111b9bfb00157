#include "app/cli/artifact_option.hpp"

#include <fmt/format.h>

#include "app/cli/console.hpp"
#include "runtime/staleness.hpp"
#include "runtime/store.hpp"
#include "runtime/validity/error_budget.hpp"

namespace fieldcast::cli {

Option artifact_argument(std::string& artifact) {
  return {"ARTIFACT", &artifact, "A .fcast file, or NAME or NAME@VERSION in the store", true};
}

Artifact load_for_use(const std::string& artifact, const std::filesystem::path& store) {
  auto loaded = load_artifact(resolve_artifact(artifact, store));
  if (const auto stale = staleness(loaded.manifest, loaded.file, store))
    note("warning: the artifact is " + stale->message());
  if (failed_its_gate(loaded.manifest)) note("warning: " + doubt_about(loaded) + ".");
  return loaded;
}

std::string doubt_about(const Artifact& artifact, bool at_rest) {
  if (failed_its_gate(artifact.manifest)) return "this version failed its quality gate";
  for (auto output : artifact.manifest.value("outputs", Json::array())) {
    if (!output.contains("mesh_error") || !output["mesh_error"].is_object()) continue;
    auto& error = output["mesh_error"];
    const auto figure = [&](const char* key) {
      return error[key].is_number() ? error[key].get<double>() : 1;
    };
    if (error["singular"] == true ||
        figure("max_over_tolerance") * (at_rest ? figure("at_rest") : 1) > 1)
      return fmt::format("the mesh's error in {} is above its tolerance", output["name"].dump());
  }
  return "";
}

}  // namespace fieldcast::cli
