#pragma once

#include "runtime/response.hpp"
#include "surrogate/samples.hpp"

namespace fieldcast {

/// With no more held-out runs than this, the tail of the errors is poorly known, so each run's own
/// error also widens the intervals near it.
inline constexpr double few_map_sites = 100;

/// Kernel smoothing of `scores`, which are squared errors divided by their predicted variances,
/// with lengths chosen by leave-one-out. Only the first few hundred are kept, so shuffle them.
[[nodiscard]] ErrorMap fit_error_map(const Samples& scores);

/// The map's variance factor at each of `scores`, with that score left out.
[[nodiscard]] std::vector<double> leave_one_out_factors(const ErrorMap& map, const Samples& scores);

/// The allowance for features between the map's sites, for an output with this standard deviation.
[[nodiscard]] GapError fit_gap_error(const ErrorMap& map, std::size_t runs, double deviation);

}  // namespace fieldcast
