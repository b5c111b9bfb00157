#pragma once

#include "app/pipeline/pipeline.hpp"

namespace fieldcast::app {

/// What a campaign would cost.
struct CostEstimate {
  std::size_t points = 0;
  std::size_t recorded = 0;  ///< Of the points, those that the run folder holds already.
  std::size_t tried = 0;     ///< The points that were run for this price.
  std::int64_t unknowns = 0;
  double seconds_a_point = 0;
  double core_seconds = 0;
  double wall_seconds = 0;
  double bytes_a_worker = 0;
  double bytes_in_all = 0;  ///< Of memory: the workers', and the journal's.
  double disk_bytes = 0;    ///< Of the run folder.
};

/// Checks the study, and prices its campaign on the study's own mesh by running a few of its points
/// on one worker. Writes nothing. Throws WorkError if each of those points fails.
[[nodiscard]] CostEstimate price_study(Plan plan, const RunOptions& options);

}  // namespace fieldcast::app
