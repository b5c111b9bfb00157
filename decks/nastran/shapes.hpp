#pragma once

#include "decks/deck.hpp"

namespace fieldcast::decks::nastran {

/// A beam's cross-section in Nastran's terms, about its centroid.
struct Profile {
  Value area, i1, i2, i12, torsion_constant;  ///< I1 is the integral of y², and I12 that of yz.
  Value k1, k2;  ///< The shear areas along y and z, over the area. Zero means rigid.
  Value width, height, torsion_modulus;  ///< Zero where unknown. The width lies along y.
  bool round = false;
  bool centred = true;  ///< Whether the shear centre is at the centroid.
};

/// How many dimensions a shape of PBARL or PBEAML has, or zero if it is not supported.
[[nodiscard]] int dimension_count(std::string_view shape);

/// Nothing if the dimensions do not fit together.
[[nodiscard]] std::optional<Profile> profile_of(std::string_view shape, std::span<const Value> d);

}  // namespace fieldcast::decks::nastran
