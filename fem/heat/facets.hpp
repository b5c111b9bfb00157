#pragma once

#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem::heat {

/// Moves the middle nodes of flat quadratic faces onto the smooth surface that the faces stand for,
/// as their normals suggest it. Sharp edges stay.
void round_facets(const Cells& surface, std::span<Point> points);

}  // namespace fieldcast::fem::heat
