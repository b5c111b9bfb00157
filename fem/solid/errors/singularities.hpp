#pragma once

#include "fem/mesh/surface_map.hpp"
#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

/// The strength of a singularity of the exact solution, in rising order.
enum class Singularity : std::uint8_t {
  none,
  weak,          ///< In the stress, at the edge of a clamp or of a material interface.
  strong,        ///< In the stress, at a re-entrant edge or a support's end on a smooth face.
  concentrated,  ///< In the displacement too, under a point or line load or support.
};

/// The possible singularity at each node. Whether it is excited depends on the loads.
[[nodiscard]] std::vector<Singularity> singular_places(const Solid& solid,
                                                       const SurfaceMap& surface);

}  // namespace fieldcast::fem
