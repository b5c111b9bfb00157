#pragma once

#include "app/pipeline/pipeline.hpp"

// The pipeline of a study with a `[reduced]` table.
namespace fieldcast::app {

/// Checks the study, and gives named figures that tell the size of its reduction. Writes nothing.
[[nodiscard]] Json outline_reduced(const Plan& plan, const RunOptions& options);

/// Has the workers build the reduced model together, and publishes it, unless the folder and the
/// store hold it already. One that misses its tolerance gets a version, but does not become the
/// current one. The outcome has no report.
[[nodiscard]] RunOutcome build_reduced(const Plan& plan, const RunOptions& options);

}  // namespace fieldcast::app
