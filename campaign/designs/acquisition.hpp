#pragma once

#include "campaign/designs/space.hpp"
#include "surrogate/fit.hpp"

namespace fieldcast::campaign {

/// Up to `count` new points that most reduce the integrated mean squared error of `fit`, summed
/// over the normalised outputs. No point is nearer to a failed run than to a successful one. Empty
/// unless the fit is an exact Gaussian process.
[[nodiscard]] std::vector<Point> best_batch(const Space& space, const TrainingData& data,
                                            const Fit& fit, std::size_t count, std::uint64_t seed);

}  // namespace fieldcast::campaign
