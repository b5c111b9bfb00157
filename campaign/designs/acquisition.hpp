#pragma once

#include "campaign/designs/space.hpp"
#include "surrogate/fit.hpp"

namespace fieldcast::campaign {

/// Up to `count` new points that together cut the most from the squared error of `fit`, summed over
/// the space and over the outputs, each in units of its own variation. None is nearer to a failed
/// run than to a good one. There are none if the fit is no exact Gaussian process.
[[nodiscard]] std::vector<Point> best_batch(const Space& space, const TrainingData& data,
                                            const Fit& fit, std::size_t count, std::uint64_t seed);

}  // namespace fieldcast::campaign
