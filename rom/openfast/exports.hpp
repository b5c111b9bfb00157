#pragma once

#include "fem/solid/structure.hpp"

/// The reduced models that OpenFAST takes, as decks/wind/exports.hpp writes them. x is downwind and
/// z is up. Each is made on one rank, for an `order` that has the "inputs".
namespace fieldcast::rom {

/// ElastoDyn's polynomials for a tower's first two bending modes in each direction. The order may
/// give the heights of the tower's "base" and "top".
[[nodiscard]] Json tower_modes(const fem::Structure& structure, const Json& order);

/// A Craig-Bampton superelement with some fixed-interface "modes". The group "interface" moves
/// rigidly with the point "at".
[[nodiscard]] Json superelement(const fem::Structure& given, const Json& order);

}  // namespace fieldcast::rom
