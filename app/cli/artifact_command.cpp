#include "app/cli/artifact_command.hpp"

#include "runtime/staleness.hpp"
#include "runtime/store.hpp"

namespace fieldcast::cli {

std::vector<Option> ArtifactCommand::around(std::vector<Option> own) {
  own.insert(own.begin(),
             {"ARTIFACT", &artifact_, "A .fcast file, or NAME or NAME@VERSION in the store", true});
  return with_store_and_json(std::move(own));
}

Artifact ArtifactCommand::load() const {
  auto loaded = load_artifact(resolve_artifact(artifact_, store_));
  if (const auto stale = staleness(loaded.manifest, loaded.file, store_))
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
