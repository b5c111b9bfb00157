#pragma once

#include "core/grid.hpp"
#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem {

/// Curved cells are kept curved.
[[nodiscard]] Grid grid_of(const Mesh& mesh);

inline void write_vtu(const std::filesystem::path& path, const Mesh& mesh,
                      std::span<const Field> fields) {
  write_vtu(path, grid_of(mesh), fields);
}

}  // namespace fieldcast::fem
