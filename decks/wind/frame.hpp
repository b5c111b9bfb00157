#pragma once

#include <numbers>

#include "decks/deck.hpp"

/// Wind-turbine files. In all of them x is downwind, z is up, and the units are SI.
namespace fieldcast::decks::wind {

inline constexpr double degree = std::numbers::pi / 180;

/// Adds the deck's only case.
void add_modes_case(Deck& deck, std::string_view where);
/// Holds some motions of a node in that case.
void hold(Deck& deck, int node, Motions motions = Motions().set());

/// Adds a node, whose number follows that of the one before.
int add_node(Deck& deck, const Triple& place);
int add_material(Deck& deck, const std::string& name, const Value& youngs_modulus,
                 const Value& poisson_ratio, const Value& density);
int add_section(Deck& deck, Section section);
/// Adds a line to the deck and to one of its sets.
void add_line(Deck& deck, int section, int from, int to, const std::string& set);

/// Items from 0 on, in groups that can be joined. The lowest of each group leads it.
class Groups {
 public:
  explicit Groups(std::size_t size);
  void join(int a, int b);
  [[nodiscard]] int leader(int item);

 private:
  std::vector<int> parents_;
};

}  // namespace fieldcast::decks::wind
