#pragma once

#include "core/error.hpp"
#include "fem/mesh/tessellation.hpp"

namespace fieldcast::fem {

struct BuiltMesh {
  Mesh mesh;
  std::vector<int> source_node;  ///< For each node of the mesh, its number in the tessellation.
  /// Points of the tessellation on faces that were joined, each with the one that stands for it.
  std::vector<std::pair<int, int>> joined;
};

/// Orients, orders and checks the cells, joins the parts whose faces match, and finds the surface,
/// the parts and the groups. Throws InputError at `place` for cells that are flat, inverted or
/// overlapping, and for parts that touch with faces that do not match.
[[nodiscard]] BuiltMesh build_mesh(const Tessellation& tessellation, int order,
                                   const MemberGroups& members, const Place& place);

/// Straightens, as little as will do, the cells that folded when their edges were bent to follow
/// the geometry. Returns how many there were.
int unfold(Tessellation& tessellation);

}  // namespace fieldcast::fem
