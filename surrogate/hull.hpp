#pragma once

#include <vector>

namespace fieldcast {

/// The outward unit normals of the convex hull's facets. `points` holds them row after row.
/// Points that lie in a plane get the two sides of that plane among their facets.
[[nodiscard]] std::vector<std::vector<double>> hull_normals(std::vector<double> points,
                                                            std::size_t dimensions);

}  // namespace fieldcast
