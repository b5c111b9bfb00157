#pragma once

#include "fem/mesh/surface_map.hpp"
#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

/// How fast the exact solution can grow without bound towards a place, in rising order.
enum class Singularity : std::uint8_t {
  none,
  weak,          ///< The stress, slowly: at the edge of a clamp or of a joint between materials.
  strong,        ///< The stress: at a re-entrant edge, or where a support ends on a smooth face.
  concentrated,  ///< The displacement too: under a load or a support on a point or a line.
};

/// For each node. Whether the solution does grow there depends on the loads.
[[nodiscard]] std::vector<Singularity> singular_places(const Solid& solid,
                                                       const SurfaceMap& surface);

}  // namespace fieldcast::fem
