#pragma once

#include "decks/wind/input_file.hpp"

namespace fieldcast::decks::wind {

/// Adds the yaw bearing, nacelle, hub and blades of ElastoDyn's `main` file, as rigid bodies on the
/// node at the `top` of the tower.
void add_elastodyn_rotor(const InputFile& main, int top, Deck& deck);

}  // namespace fieldcast::decks::wind
