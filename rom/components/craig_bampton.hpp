#pragma once

#include "fem/solid/quantities.hpp"
#include "rom/components/parts.hpp"
#include "runtime/components/components.hpp"

namespace fieldcast::rom {

/// Craig-Bampton reduction of every variant of every part, to fixed-interface modes and constraint
/// modes. The interfaces are reduced to the traces of `motions`, which are displacements of the
/// whole structure, gathered on every rank. Sets the library's components, joints and size.
/// Collective.
void reduce_components(const Parts& parts, const fem::Vectors& motions, int modes,
                       std::span<const fem::Quantity> gauges, ComponentLibrary& library);

}  // namespace fieldcast::rom
