#pragma once

#include "app/pipeline/evidence.hpp"
#include "app/pipeline/pipeline.hpp"
#include "campaign/journal.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast::app {

/// Runs the study's full model where a reduced one is likeliest to be wrong, with the errors of its
/// mesh: at the nominal inputs, at breakpoints and at corners. `points` is how many, or zero for as
/// many as the kind needs. A model with a state is run with its inputs held, to three instants.
/// What the journal holds is not run again.
[[nodiscard]] Evidence run_references(const Plan& plan, const Artifact& reduced, std::size_t points,
                                      campaign::Journal& journal, const RunOptions& options);

}  // namespace fieldcast::app
