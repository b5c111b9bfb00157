#pragma once

#include <functional>
#include <optional>

#include "core/json.hpp"
#include "updating/inference/misfit.hpp"

// The steps shared by updates from measured modes and from measured outputs.
namespace fieldcast::updating {

struct MeshError {
  Vector errors;  ///< Empty if they were not measured.
  std::string method = "none";
};

/// Estimates the discretisation error by comparison with another mesh level. `differences` returns
/// this level's results minus that one's, or nothing if there is no such mesh. A coarser mesh is
/// quick but overstates the error. Unless requested, a finer one is run only for a small model.
[[nodiscard]] MeshError mesh_error(
    const Options& options, std::int64_t unknowns,
    const std::function<std::optional<Vector>(int level)>& differences);

/// Whether two meshes differ enough in size for their difference to estimate the error.
[[nodiscard]] inline bool is_another_mesh(double unknowns, double other) {
  return std::max(unknowns, other) > 1.3 * std::min(unknowns, other);
}

/// Samples the posterior, and gives the part of an update's record that docs/updating.md lists
/// under "parameters", "correlations", "identifiability", "posterior", "warnings" and "samples".
/// `rivals` are other points that fit about as well.
[[nodiscard]] Json infer(Misfit& misfit, const Parameters& parameters, const Solution& solution,
                         std::span<const Vector> rivals, const Options& options);

/// A residual's derivative with respect to each parameter, by name, in the user's units.
[[nodiscard]] Json named_slopes(const Parameters& parameters, const Solution& solution,
                                Eigen::Index row, double factor = 1);

}  // namespace fieldcast::updating
