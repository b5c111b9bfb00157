#include "app/cli/artifact_option.hpp"

#include <fmt/format.h>

#include "app/cli/console.hpp"
#include "runtime/staleness.hpp"
#include "runtime/store.hpp"

namespace fieldcast::cli {

Option artifact_argument(std::string& artifact) {
  return {"ARTIFACT", &artifact, "A .fcast file, or NAME or NAME@VERSION in the store", true};
}

Artifact load_for_use(const std::string& artifact, const std::filesystem::path& store) {
  auto loaded = load_artifact(resolve_artifact(artifact, store));
  if (const auto stale = staleness(loaded.manifest, loaded.file, store))
    note("warning: the artifact is " + stale->message());
  if (loaded.manifest.failed_gate()) note("warning: " + doubt_about(loaded) + ".");
  return loaded;
}

std::string doubt_about(const Artifact& artifact, bool at_rest) {
  if (artifact.manifest.failed_gate()) return "this version failed its quality gate";
  for (const auto& output : artifact.manifest.outputs) {
    const auto error = output.mesh_error.value_or(MeshErrorRecord());
    if (error.singular || error.max_over_tolerance * (at_rest ? error.at_rest : 1) > 1)
      return fmt::format("the mesh's error in \"{}\" is above its tolerance", output.name);
  }
  return "";
}

}  // namespace fieldcast::cli
