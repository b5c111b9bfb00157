#pragma once

#include <vector>

#include "surrogate/kriging/candidate.hpp"

namespace fieldcast {

struct Effort {
  int steps = 40;
  double tolerance = 0.1;  ///< The search ends once a step gains less log likelihood than this.
};

/// Moves the parameters to the nearest peak of their posterior, by Newton steps in a trust region.
[[nodiscard]] Candidate tune(const Candidate& start, const Samples& samples,
                             const Effort& effort = {});

/// Predicts each sample from all the others, with the candidate's hyperparameters.
[[nodiscard]] std::vector<Moments> leave_one_out(Candidate candidate, const Samples& samples);

[[nodiscard]] GaussianProcess condition(Candidate candidate, const Samples& samples,
                                        bool with_spread);

}  // namespace fieldcast
