#pragma once

#include <optional>

#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem::heat {

/// A mesh whose nodes are those of one cross-section, repeated in planes along an axis. The nodes
/// that lie behind one another form a column.
struct Extrusion {
  int axis = 0;
  std::vector<double> planes;  ///< The planes' coordinates, ascending.
  std::vector<int> position;   ///< For each node, column * plane_count() + plane.

  [[nodiscard]] int plane_count() const { return static_cast<int>(planes.size()); }
  [[nodiscard]] int column_count() const { return std::ssize(position) / plane_count(); }
  [[nodiscard]] int column_of(int node) const { return position[node] / plane_count(); }
  [[nodiscard]] int plane_of(int node) const { return position[node] % plane_count(); }
};

/// Detects an extrusion along the given axis or, by default, along the axis with the most planes.
[[nodiscard]] std::optional<Extrusion> find_extrusion(const Mesh& mesh, std::optional<int> axis);

}  // namespace fieldcast::fem::heat
