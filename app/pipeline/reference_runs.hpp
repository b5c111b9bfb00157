#pragma once

#include "app/pipeline/evidence.hpp"
#include "app/pipeline/pipeline.hpp"
#include "campaign/journal.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast::app {

/// Runs the full model, with error estimates, where a reduced model is most likely to be wrong: at
/// the nominal inputs, breakpoints and corners. `points` is their number, or zero for the default.
/// A model with a state is run with constant inputs to several times. Journalled runs are reused.
[[nodiscard]] Evidence run_references(const Plan& plan, const Artifact& reduced, std::size_t points,
                                      campaign::Journal& journal, const RunOptions& options);

}  // namespace fieldcast::app
