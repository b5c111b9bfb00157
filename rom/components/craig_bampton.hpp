#pragma once

#include "fem/solid/quantities.hpp"
#include "rom/components/parts.hpp"
#include "runtime/components/components.hpp"

namespace fieldcast::rom {

/// Reduces each variant of each part to its modes with its interfaces held, and to its static
/// response to the interfaces' motions. Those are limited to what the `motions` of the whole
/// structure, which are whole on every rank, show there. Sets the library's components, joints and
/// size. Collective.
void reduce_components(const Parts& parts, const fem::Vectors& motions, int modes,
                       std::span<const fem::Quantity> gauges, ComponentLibrary& library);

}  // namespace fieldcast::rom
