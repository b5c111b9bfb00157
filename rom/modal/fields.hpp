#pragma once

#include "fem/solid/solid.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast::rom {

/// Adds what ModalFields reads: the mesh, each shape's displacements and stresses, and the places
/// that could take a gauge. Collective.
void add_modal_fields(Artifact& artifact, const fem::Solid& solid, const fem::Vectors& nodal);

}  // namespace fieldcast::rom
