#pragma once

#include "fem/solid/solid.hpp"

/// The load stiffness of pressures that turn with their surface.
namespace fieldcast::fem {

[[nodiscard]] inline bool is_follower(const Load& load, const Solid& solid) {
  return load.pressure && load.follows && !solid.held_pressures.contains(&load);
}

enum class Symmetry { symmetric, antisymmetric };

/// Gives one `part` of a follower's load stiffness, as the nodes of each face and the block between
/// any two of them. The antisymmetric part lies on the pressure's free edges, and is zero if the
/// load is conservative.
void for_each_follower_face(
    const Load& load, const Solid& solid, Symmetry part,
    const std::function<void(std::span<const int>, const std::function<Block(int, int)>&)>& visit);

}  // namespace fieldcast::fem
