#pragma once

#include <functional>
#include <optional>

#include "core/json.hpp"
#include "updating/inference/misfit.hpp"

// What updates from modes and from outputs have in common.
namespace fieldcast::updating {

struct MeshError {
  Vector errors;  ///< Empty if they were not measured.
  std::string method = "none";
};

/// Estimates the error of a mesh's results from another level's. `differences` gives this level's
/// results less that one's, or nothing if there is no such mesh. A coarser mesh is cheap and
/// overstates the error. A finer one is run unasked only for a small model.
[[nodiscard]] MeshError mesh_error(
    const Options& options, std::int64_t unknowns,
    const std::function<std::optional<Vector>(int level)>& differences);

/// Whether a mesh differs enough from another to tell of its error.
[[nodiscard]] inline bool is_another_mesh(double unknowns, double other) {
  return std::max(unknowns, other) > 1.3 * std::min(unknowns, other);
}

/// Samples the posterior, and gives the part of an update's record that docs/updating.md lists
/// under "parameters", "correlations", "identifiability", "posterior", "warnings" and "samples".
/// `rivals` are other points that fit about as well.
[[nodiscard]] Json infer(Misfit& misfit, const Parameters& parameters, const Solution& solution,
                         std::span<const Vector> rivals, const Options& options);

/// An object of the parameters' names, and a residual's slope by each in the user's units.
[[nodiscard]] Json named_slopes(const Parameters& parameters, const Solution& solution,
                                Eigen::Index row, double factor = 1);

}  // namespace fieldcast::updating
