#pragma once

#include <optional>

#include "fem/algebra/eigensolver.hpp"

namespace fieldcast::fem {

/// The lowest `count` elastic modes, or all if there are fewer, of a body with mass at only a few
/// hundred unknowns. An iteration would run out of directions there, so the problem is condensed
/// onto the masses. Returns nothing for any other body. Collective.
[[nodiscard]] std::optional<Modes> modes_of_few_masses(Solver& solver, const Mass& mass,
                                                       const Vectors& rigid, int count);

}  // namespace fieldcast::fem
