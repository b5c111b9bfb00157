#pragma once

#include "fatigue/waves.hpp"
#include "fatigue/wind.hpp"
#include "fem/solid/solid.hpp"

namespace fieldcast::fatigue {

/// The nodal forces of unit loads, as columns: thrust along x and y, the wave load at each level
/// along x, and the same along y. Either source may be null. Throws InputError if a load's surface
/// is unsuitable.
[[nodiscard]] fem::Vectors load_patterns(const fem::Solid& solid, const Wind* wind,
                                         const Waves* waves);

}  // namespace fieldcast::fatigue
