#pragma once

#include "fatigue/waves.hpp"
#include "fatigue/wind.hpp"
#include "fem/solid/solid.hpp"

namespace fieldcast::fatigue {

/// The nodal forces of a unit of thrust along x and y, then of a unit of wave load at each level
/// along x, then along y. Either source may be null. Throws InputError if its place is not on the
/// solid.
[[nodiscard]] fem::Vectors load_patterns(const fem::Solid& solid, const Wind* wind,
                                         const Waves* waves);

}  // namespace fieldcast::fatigue
