#pragma once

#include <vector>

#include "surrogate/candidate.hpp"

namespace fieldcast {

struct Effort {
  int steps = 40;
  double tolerance = 0.1;  ///< The search ends once a step gains less log likelihood than this.
};

/// Moves the parameters to the nearest peak of their posterior, by Newton steps in a trust region.
[[nodiscard]] Candidate tune(const Candidate& start, const Samples& samples,
                             const Effort& effort = {});

/// Ranks tuned candidates of any recipe, lowest first: the log of the leave-one-out error, plus the
/// optimism that comes of having been tuned to the same samples.
[[nodiscard]] double score(const Candidate& tuned, const Samples& samples);

/// Each sample as predicted from all the others, with the candidate's parameters.
[[nodiscard]] std::vector<Moments> leave_one_out(Candidate candidate, const Samples& samples);

[[nodiscard]] Process condition(Candidate candidate, const Samples& samples, bool with_spread);

}  // namespace fieldcast
