#pragma once

#include "decks/deck.hpp"

namespace fieldcast::decks::wind {

/// Adds a moment of inertia about one unit `axis` to a body.
void add_moment(PointMass& body, const Value& moment, const Triple& axis);

/// Adds a tensor, whose components along some `axes` are xx, yy, zz, xy, xz and yz.
void add_tensor(PointMass& body, const std::array<Value, 6>& components,
                const Axes& axes = global_axes);

struct Particle {
  double mass = 0;
  Triple offset{};  ///< From the node that carries it.
};

/// The rigid body of these `particles`, with a `factor` on all their masses.
[[nodiscard]] PointMass body_of(int node, std::span<const Particle> particles, const Value& factor);

/// The axes of a shaft: along it and downwind, sideways, and nearly up. It rises downwind by the
/// `tilt`, and is turned about z by the `yaw`, both in radians.
[[nodiscard]] Axes shaft_axes(double tilt, double yaw);

/// The axes of a blade: nearly downwind, sideways, and along it. It points up at an `azimuth` of
/// zero, and a positive `cone` leans it downwind.
[[nodiscard]] Axes blade_axes(const Axes& shaft, double azimuth, double cone);

}  // namespace fieldcast::decks::wind
