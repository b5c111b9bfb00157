#pragma once

#include "core/json.hpp"
#include "fem/mesh/gmsh_model.hpp"

namespace fieldcast::fem {

/// A deck's own elements, with a group for each of its sets and sections, and for each place in the
/// `translation` that decks::translate() wrote. The deck's nodes are the first points. A heat
/// model gets complete elements, which it can refine to estimate its error.
[[nodiscard]] Tessellation model_mesh(const decks::Deck& deck, const Json& translation);

/// A deck's cells as complete quadratic elements, with a group for each of its sets.
[[nodiscard]] Tessellation bare_mesh(const decks::Deck& deck, double unit);

/// Of its solids and shells.
[[nodiscard]] int lowest_order(const decks::Deck& deck);

}  // namespace fieldcast::fem
