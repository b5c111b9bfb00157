#pragma once

#include "core/grid.hpp"
#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem {

/// The mesh as a VTK grid, with quadratic cells kept quadratic.
[[nodiscard]] Grid grid_of(const Mesh& mesh);

/// The nodal coordinates, which come first among a Result's fields.
[[nodiscard]] inline Field position_field(const Mesh& mesh) {
  const double* first = mesh.points.front().data();
  return {"position", 3, {first, first + 3 * mesh.points.size()}};
}

inline void write_vtu(const std::filesystem::path& path, const Mesh& mesh,
                      std::span<const Field> fields) {
  write_vtu(path, grid_of(mesh), fields);
}

}  // namespace fieldcast::fem
