#pragma once

#include "app/pipeline/evidence.hpp"
#include "runtime/validity/error_budget.hpp"

namespace fieldcast::app {

/// Whether the error bands are too few or too scattered to interpolate between.
[[nodiscard]] bool bands_need_more_points(std::span<const Result> results);

/// Extends the bands that were estimated at a few points over an artifact's whole domain, and sums
/// them up in its manifest, for each output and as a whole. The allowances have no misses.
[[nodiscard]] Allowances fit_mesh_error(Artifact& artifact, const Evidence& evidence);

}  // namespace fieldcast::app
