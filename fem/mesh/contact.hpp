#pragma once

#include <cmath>
#include <optional>

#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem {

/// The largest gap at which the solids of a body of this `size` count as touching. It is far below
/// the thickness of the `thinnest` solid, so that merging cannot collapse that solid.
[[nodiscard]] inline double contact_tolerance(double size, double thinnest = HUGE_VAL) {
  return std::min(1e-5 * size, 1e-2 * thinnest);
}

/// Where the parts of a mesh meet without sharing faces.
struct Contact {
  /// Pairs of coincident nodes on matching faces: the one to drop, and the one to keep.
  std::vector<std::pair<int, int>> twins;
  /// A point at which two parts overlap or nearly touch, but their faces do not match.
  std::optional<Point> misfit;
  double clearance = 0;  ///< The gap from which parts count as apart.
};

[[nodiscard]] Contact find_contact(const Mesh& mesh);

}  // namespace fieldcast::fem
