#pragma once

#include "fem/algebra/inverse.hpp"

namespace fieldcast::fem {

/// The linear displacements within a mesh's quadratic ones, and what else solvers can learn from
/// the mesh.
struct CoarseSpace {
  std::vector<int> nodes;    ///< The fine number of each coarse node, ascending.
  BlockMatrix prolongation;  ///< From the coarse nodes to the fine; see multigrid.hpp.
  Graph parents;             ///< For each fine node, the coarse nodes that it lies between.
  Graph cells;               ///< The coarse nodes of each cell.
  Vectors rigid_motions;     ///< The six, on this rank's coarse nodes.
  bool thin = false;         ///< Whether the body is only a cell or two thick.

  [[nodiscard]] int size() const { return static_cast<int>(nodes.size()); }
};

/// An order for eliminating the fine nodes, found on the much smaller graph of the coarse ones.
struct Elimination {
  explicit Elimination(const CoarseSpace& space);

  std::vector<int> order;
  FactorCost cost;  ///< An estimate.
};

}  // namespace fieldcast::fem
