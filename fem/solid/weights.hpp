#pragma once

#include "fem/solid/solid.hpp"

/// A structure's weight, as three columns of nodal loads: under unit gravity along x, y and z. All
/// calls are collective.
namespace fieldcast::fem {

/// The weight of its cells, without attached masses.
[[nodiscard]] Vectors own_weights(const Solid& solid);
/// Gives the terms of that weight, each of which a formula of the inputs multiplies.
void for_each_weight_term(
    const Solid& solid,
    const std::function<void(const std::string& factor, const Vectors&)>& visit);
/// The weight of a unit mass that is spread as this one is.
[[nodiscard]] Vectors spread_weights(const Solid& solid, const SurfaceTerm& spread_mass);
/// The weight of the whole structure, with its attached masses.
[[nodiscard]] Vectors all_weights(const Solid& solid);

/// The nodal forces of the structure's spin, in one column.
[[nodiscard]] Vectors centrifugal_forces(const Solid& solid);
/// The nodal forces that give the fluid's added masses this `acceleration`, in one column.
[[nodiscard]] Vectors added_mass_forces(const Solid& solid, const Point& acceleration);

/// The mass that has these weights.
[[nodiscard]] double mass_of(const Vectors& weights, const Solid& solid);
/// The mass of the `chosen` cells.
[[nodiscard]] double own_mass(const Solid& solid, const std::vector<bool>& chosen);
[[nodiscard]] inline double own_mass(const Solid& solid) {
  return mass_of(own_weights(solid), solid);
}

}  // namespace fieldcast::fem
