#pragma once

#include "surrogate/kriging/candidate.hpp"

namespace fieldcast {

/// Adds a kernel axis along the principal direction of the tuned model's gradients, as in an active
/// subspace. It captures a kink, front or wave that is not aligned with the inputs.
[[nodiscard]] Candidate with_oblique_axis(const Candidate& tuned, Recipe recipe,
                                          const Samples& samples);

}  // namespace fieldcast
