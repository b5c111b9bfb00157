#pragma once

#include "app/pipeline/pipeline.hpp"

// Studies with a `[reduced]` table.
namespace fieldcast::app {

/// Checks the study, and gives named figures that tell the size of its reduction. Writes nothing.
[[nodiscard]] Json outline_reduced(const Plan& plan, const RunOptions& options);

/// How many of a reduced model's points go to its audit. A table or a grid is kept as it is.
[[nodiscard]] std::size_t points_for_audit(const campaign::Design& design);

}  // namespace fieldcast::app
