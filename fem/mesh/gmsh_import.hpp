#pragma once

#include "fem/mesh/gmsh_model.hpp"

namespace fieldcast::fem {

/// The mesh of the open GmshModel, as complete elements of the given order, whatever order its own
/// cells have: missing nodes are placed by the cells' own shape functions.
[[nodiscard]] Tessellation import_cells(int order, const GeometryFile& file,
                                        const CadAssembly& assembly);

}  // namespace fieldcast::fem
