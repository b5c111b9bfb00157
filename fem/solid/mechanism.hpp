#pragma once

#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

/// Throws InputError, naming a node, if the members let a part of the structure move without
/// strain. Rounding could hide that from a factorisation, and give a wrong answer. Collective.
void refuse_mechanism(const Solid& solid);

}  // namespace fieldcast::fem
