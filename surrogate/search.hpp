#pragma once

#include <vector>

#include "surrogate/candidate.hpp"

namespace fieldcast {

struct FitOptions;

/// Tunes the recipes that the options allow, and returns them with the most promising first.
[[nodiscard]] std::vector<Candidate> search_candidates(const Samples& samples,
                                                       const FitOptions& options);

}  // namespace fieldcast
