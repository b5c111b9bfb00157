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

/// An approximation at nearly linear cost: a process with a limited number of centres, fitted to
/// all the samples, and a local process for what it leaves.
[[nodiscard]] ResponseFit fit_large_kriging(Samples samples, const FitOptions& options);

}  // namespace fieldcast
