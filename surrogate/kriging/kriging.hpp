#pragma once

#include <vector>

#include "surrogate/kriging/candidate.hpp"
#include "surrogate/samples.hpp"

namespace fieldcast {

struct FitOptions;

/// The candidates that cross-validation chose to average, the largest share first.
struct Selection {
  std::vector<Candidate> members;
  std::vector<double> shares;
  std::vector<std::size_t> held_out_rows;
  std::vector<Moments> held_out;
};
[[nodiscard]] Selection select_members(const Samples& samples, const FitOptions& options);

/// Exact Gaussian processes, at a cost that grows with the cube of the samples.
[[nodiscard]] ResponseFit fit_kriging(const Samples& samples, const FitOptions& options);

/// Sparse kriging at nearly linear cost: subset of regressors on all the samples, plus
/// nearest-neighbour kriging of its residuals.
[[nodiscard]] ResponseFit fit_large_kriging(Samples samples, const FitOptions& options);

}  // namespace fieldcast
