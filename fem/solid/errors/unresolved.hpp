#pragma once

#include "fem/mesh/surface_map.hpp"
#include "fem/solid/solid.hpp"

/// What the quadrature misses of a solid's formulas of position: a number for each cell.
namespace fieldcast::fem {

/// As a share of the cell's own stiffness.
[[nodiscard]] Eigen::VectorXd missed_stiffness(const Solid& solid);

[[nodiscard]] Eigen::VectorXd missed_masses(const Solid& solid);

struct MissedLoads {
  Eigen::VectorXd forces;  ///< Of pressures and weight.
  Eigen::VectorXd
      energies;  ///< Twice the energy that the missed thermal strain would store, if held.
};
[[nodiscard]] MissedLoads missed_loads(const Solid& solid, const SurfaceMap& surface, double time);

}  // namespace fieldcast::fem
