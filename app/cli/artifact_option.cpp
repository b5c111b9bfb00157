#include "app/cli/artifact_option.hpp"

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
  return loaded;
}

}  // namespace fieldcast::cli
