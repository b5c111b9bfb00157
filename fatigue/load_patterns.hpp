#pragma once

#include "fatigue/hub.hpp"
#include "fatigue/waves.hpp"
#include "fem/solid/solid.hpp"

namespace fieldcast::fatigue {

struct LoadPatterns {
  /// The nodal forces of unit loads, as columns: the hub's loads, the wave load at each level along
  /// x, and the same along y.
  fem::Vectors forces;
  int hub_loads = 2;
};

/// Either source may be null. Throws InputError if a load's surface is unsuitable.
[[nodiscard]] LoadPatterns load_patterns(const fem::Solid& solid, const Hub* hub,
                                         const Waves* waves);

}  // namespace fieldcast::fatigue
