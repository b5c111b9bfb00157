#pragma once

#include "fem/mesh/gmsh_model.hpp"

namespace fieldcast::fem {

/// Opens a STEP, IGES or BREP file in Gmsh. If it holds only faces, as IGES files mostly do, they
/// are sewn into solids where they close.
void import_cad(const GeometryFile& file);

}  // namespace fieldcast::fem
