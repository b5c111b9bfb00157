#pragma once

#include <algorithm>

#include "fem/algebra/partition.hpp"
#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem {

/// For each cell, 1 if any of its nodes satisfies `holds`, and otherwise 0.
[[nodiscard]] Eigen::VectorXd cells_touching(const Mesh& mesh, const auto& holds) {
  Eigen::VectorXd touching(mesh.cells.size());
  for (int c = 0; c < mesh.cells.size(); ++c)
    touching[c] = std::ranges::any_of(mesh.cells[c].nodes, holds) ? 1 : 0;
  return touching;
}

/// The greatest displacement in each cell whose `weight` is not zero.
[[nodiscard]] inline Eigen::VectorXd greatest_moves(const Mesh& mesh, const Vectors& fields,
                                                    int column, const Eigen::VectorXd& weights) {
  Eigen::VectorXd moves = Eigen::VectorXd::Zero(mesh.cells.size());
  for (int c = 0; c < mesh.cells.size(); ++c)
    if (weights[c] != 0)
      for (const int node : mesh.cells[c].nodes)
        moves[c] = std::max(moves[c], fields.block<3, 1>(3 * node, column).norm());
  return moves;
}

}  // namespace fieldcast::fem
