#pragma once

#include "fem/mesh/surface_map.hpp"
#include "fem/solid/solid.hpp"

/// What the quadrature misses of a solid's formulas of position: a number for each cell.
namespace fieldcast::fem {

/// As a share of the cell's own stiffness.
[[nodiscard]] Eigen::VectorXd missed_stiffness(const Solid& solid);

/// As a share of the mass of the whole body.
[[nodiscard]] Eigen::VectorXd missed_mass(const Solid& solid);

/// As a share of the whole of each pressure, of the weight and of the temperature, at a time.
[[nodiscard]] Eigen::VectorXd missed_loads(const Solid& solid, const SurfaceMap& surface,
                                           double time);

}  // namespace fieldcast::fem
