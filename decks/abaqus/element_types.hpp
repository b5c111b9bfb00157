#pragma once

#include "decks/deck.hpp"

namespace fieldcast::decks::abaqus {

/// The first four become elements of the Deck.
enum class Family : std::uint8_t {
  solid,
  shell,
  beam,
  rod,
  spring,
  dashpot,
  mass,
  rotary_inertia,
  coupling,
  unsupported
};

struct ElementType {
  [[nodiscard]] bool is_meshed() const { return family <= Family::rod; }

  std::string_view names;
  Family family = Family::unsupported;
  int nodes = 0;
  Topology topology{};
  bool softened = false;
  bool axial = false;     ///< Whether a spring or dashpot acts along the line between its nodes.
  std::string_view note;  ///< How ours differs.
};

[[nodiscard]] const ElementType& element_type(std::string_view name);

/// The corners of each face of a solid, counted from 0, in the order of the labels S1, S2, ...
[[nodiscard]] std::span<const Face> faces_of(Topology topology);
/// The ends of each edge of a solid, in the order of the nodes in their middles.
[[nodiscard]] std::span<const std::array<int, 2>> edges_of(Topology topology);

}  // namespace fieldcast::decks::abaqus
