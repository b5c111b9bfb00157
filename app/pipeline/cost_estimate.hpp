#pragma once

#include "app/pipeline/pipeline.hpp"

namespace fieldcast::app {

/// What a campaign would cost.
struct CostEstimate {
  std::size_t points = 0;
  std::size_t recorded = 0;  ///< Points that the run folder holds already.
  std::size_t tried = 0;     ///< Trial points run for this estimate.
  std::int64_t unknowns = 0;
  double seconds_per_point = 0;
  double core_seconds = 0;
  double wall_seconds = 0;
  double bytes_per_worker = 0;
  double memory_bytes = 0;  ///< Memory of all workers and the journal.
  double disk_bytes = 0;    ///< Size of the run folder.
};

/// Checks the study, and estimates its campaign's cost by running a few points on one worker.
/// Writes nothing. Throws WorkError if all of those points fail.
[[nodiscard]] CostEstimate estimate_cost(Plan plan, const RunOptions& options);

}  // namespace fieldcast::app
