#pragma once

#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

/// A nodal motion that has the prescribed displacements, and that every support and joint allows.
/// Throws InputError if there is none.
[[nodiscard]] Vectors prescribed_motion(const Solid& solid);

/// The internal nodal forces of the foundations and of the springs to the ground.
[[nodiscard]] Vectors ground_forces(const Solid& solid, const Vectors& displacements);

}  // namespace fieldcast::fem
