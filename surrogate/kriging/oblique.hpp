#pragma once

#include "surrogate/kriging/candidate.hpp"

namespace fieldcast {

/// The candidate with one more axis, along the direction in which its slope changes most: across a
/// crease, a front or a wave that does not follow the inputs.
[[nodiscard]] Candidate with_oblique_axis(const Candidate& tuned, Recipe recipe,
                                          const Samples& samples);

}  // namespace fieldcast
