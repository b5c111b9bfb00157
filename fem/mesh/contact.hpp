#pragma once

#include <cmath>
#include <optional>

#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem {

/// The gap up to which the solids of a body of that `size` touch. It stays far below the
/// `thinnest` of them, which must not vanish in it.
[[nodiscard]] inline double contact_tolerance(double size, double thinnest = HUGE_VAL) {
  return std::min(1e-5 * size, 1e-2 * thinnest);
}

/// Where the parts of a mesh meet without sharing faces.
struct Contact {
  /// The nodes of faces that lie on each other, each with the one that is to stand for it.
  std::vector<std::pair<int, int>> twins;
  /// A point at which one part overlaps another, or all but touches it, with no such faces.
  std::optional<Point> misfit;
  double clearance = 0;  ///< The gap from which parts count as apart.
};

[[nodiscard]] Contact find_contact(const Mesh& mesh);

}  // namespace fieldcast::fem
