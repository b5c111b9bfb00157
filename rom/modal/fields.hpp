#pragma once

#include "fem/solid/solid.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast::rom {

/// Adds the arrays of ModalFields: the mesh, each shape's displacements and stresses, and the
/// candidate sites for strain gauges. Collective.
void add_modal_fields(Artifact& artifact, const fem::Solid& solid, const fem::Vectors& nodal);

}  // namespace fieldcast::rom
