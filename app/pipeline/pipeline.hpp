#pragma once

#include <filesystem>

#include "app/pipeline/plan.hpp"
#include "app/pipeline/worker_launch.hpp"
#include "campaign/campaign.hpp"
#include "runtime/artifact.hpp"
#include "runtime/store.hpp"

namespace fieldcast::app {

struct RunOptions {
  std::filesystem::path folder;
  std::filesystem::path store;  ///< Empty for the default one.
  int workers = 1;
  int ranks_per_point = 1;
  std::string launcher;  ///< As Ranks::launcher.
  bool retry_failed = false;
  Notify notify;
  std::function<void(const campaign::Progress&)> watch;

  [[nodiscard]] Ranks ranks(int count, bool together = false) const {
    return {count, together, ranks_per_point, launcher};
  }
};

struct RunOutcome {
  Published published;
  Manifest manifest;
  std::filesystem::path results;
  std::filesystem::path report;  ///< Empty for a reduced model.
};

/// Builds the study's artifact, of whatever kind, audits it against full runs that it has not seen,
/// adds the mesh's error, judges it and publishes it. Whatever the folder and the store hold
/// already is not done again.
[[nodiscard]] RunOutcome run_study(Plan plan, const RunOptions& options);

/// An artifact that has failed its quality gate gets a version, but does not become the current
/// one. Its manifest becomes that of the version.
Published publish_version(const Store& store, const std::string& name, const std::string& key,
                          Artifact& artifact);

}  // namespace fieldcast::app
