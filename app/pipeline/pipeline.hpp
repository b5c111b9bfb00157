#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

#include "app/pipeline/plan.hpp"
#include "app/pipeline/worker_launch.hpp"
#include "campaign/campaign.hpp"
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

  [[nodiscard]] Ranks ranks(int count) const {
    return {.count = count, .per_point = ranks_per_point, .launcher = launcher};
  }
};

struct RunOutcome {
  Published published;
  Json manifest;
  std::filesystem::path results;
  std::filesystem::path report;
};

/// Converges, runs the design, fits, judges, publishes and reports. Whatever the folder and the
/// store hold already is not done again. A surrogate that fails its quality gate gets a version,
/// but does not become the current one.
[[nodiscard]] RunOutcome run_study(Plan plan, const RunOptions& options);

}  // namespace fieldcast::app
