#pragma once

#include "twin/ensemble/options.hpp"
#include "twin/modes/scenario.hpp"

namespace fieldcast::twin {

/// The options of the model's own file, as changed by `options`: a JSON object with the same keys.
[[nodiscard]] EnsembleOptions ensemble_options(const Simulator& model, const Json& options);

/// Runs members of each scenario, and sums them up as docs/ensembles.md describes. The first
/// scenario is the baseline, and each other is paired with it, member by member. The result holds
/// no wall time, and does not depend on `threads`.
///
/// If any member is refused there are no figures, since those that are left would be biased.
[[nodiscard]] Json run_ensemble(const Simulator& model, std::span<const Scenario> scenarios,
                                const Json& options, int threads = 0);

}  // namespace fieldcast::twin
