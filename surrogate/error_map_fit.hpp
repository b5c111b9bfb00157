#pragma once

#include "runtime/response.hpp"
#include "surrogate/samples.hpp"

namespace fieldcast {

/// Up to this many held-out runs are too few to show the tail of the errors, so each miss is also
/// taken as a warning by itself.
inline constexpr double few_map_sites = 100;

/// Smooths `scores`, whose values are squared errors over their stated variances, by the lengths
/// that best foretell each from the others. It keeps the first few hundred, so their order should
/// be random.
[[nodiscard]] ErrorMap fit_error_map(const Samples& scores);

/// The map's factor at each of `scores`, had it not seen that one.
[[nodiscard]] std::vector<double> blind_factors(const ErrorMap& map, const Samples& scores);

/// What a map's sites leave unseen of an output with this standard deviation.
[[nodiscard]] GapError unseen_error(const ErrorMap& map, std::size_t runs, double deviation);

}  // namespace fieldcast
