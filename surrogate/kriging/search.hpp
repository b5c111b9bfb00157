#pragma once

#include <vector>

#include "surrogate/kriging/candidate.hpp"

namespace fieldcast {

struct FitOptions;

/// Tunes recipes that the options allow, each from the simpler ones before it, and returns the few
/// that deserve cross-validation.
[[nodiscard]] std::vector<Candidate> search_candidates(const Samples& samples,
                                                       const FitOptions& options);

/// Tunes the recipes of `wanted` from scratch, ignoring their present hyperparameters.
[[nodiscard]] std::vector<Candidate> search_afresh(const std::vector<Candidate>& wanted,
                                                   const Samples& samples,
                                                   const FitOptions& options);

}  // namespace fieldcast
