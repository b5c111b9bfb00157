#pragma once

#include "decks/nastran/materials.hpp"

namespace fieldcast::decks::nastran {

/// What a PBAR, PBARL, PBEAM or PBEAML gives its elements.
struct BeamProperty {
  Section section;
  double turn = 0;  ///< From the element's y axis towards its z, to the section's principal y axis.
  bool round = false;
};

[[nodiscard]] BeamProperty read_beam_property(Reader& reader, Materials& materials,
                                              const Card& card);

}  // namespace fieldcast::decks::nastran
