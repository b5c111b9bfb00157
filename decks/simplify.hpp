#pragma once

#include "decks/deck.hpp"

namespace fieldcast::decks {

/// Restates what a study has no entry for. Scalar springs become bushings, pinned offsets become
/// rigid links, and each beam whose section depends on its ends gets that section to itself.
void simplify(Deck& deck);

}  // namespace fieldcast::decks
