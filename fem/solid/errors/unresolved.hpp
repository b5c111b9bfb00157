#pragma once

#include "fem/mesh/surface_map.hpp"
#include "fem/solid/solid.hpp"

/// What the cells miss of a solid's formulas of position and of its selections.
namespace fieldcast::fem {

/// A support or a rigid body takes only nodes. For each face of the surface that it so leaves out,
/// this is the share of the face on which its `where` does hold.
[[nodiscard]] Eigen::VectorXd cut_shares(const Selection& selection, const Solid& solid,
                                         const SurfaceMap& surface);

/// For each cell, as a share of its own stiffness: of its modulus, and of what holds only a part of
/// it.
[[nodiscard]] Eigen::VectorXd missed_stiffness(const Solid& solid, const SurfaceMap& surface);

[[nodiscard]] Eigen::VectorXd missed_masses(const Solid& solid);

struct MissedLoads {
  Eigen::VectorXd forces;  ///< Of pressures and weight.
  Eigen::VectorXd
      energies;  ///< Twice the energy that the missed thermal strain would store, if held.
};
[[nodiscard]] MissedLoads missed_loads(const Solid& solid, const SurfaceMap& surface, double time);

}  // namespace fieldcast::fem
