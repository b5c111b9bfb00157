#pragma once

#include "decks/deck.hpp"

namespace fieldcast::decks::wind {

/// A symmetric stiffness on a node's six motions, as a sum of scalar springs.
class SpringMatrix {
 public:
  struct Entry {
    int row = 0, column = 0;
    std::string name;
    Token token;
  };

  /// Registers the factor "`name` stiffness", and each diagonal entry that no other is coupled to.
  /// Throws InputError if some motion would have a negative stiffness.
  SpringMatrix(Sources& sources, const std::string& name, std::string_view where,
               std::span<const Entry> entries);

  /// Joins `node` to the `other` at the same place, or to the ground if that is negative.
  void add_to(Deck& deck, int node, int other, const Axes& axes) const;

 private:
  struct Direction {
    std::array<double, 6> weights;
    Value stiffness;
  };

  std::string_view where_;
  std::vector<Direction> directions_;
};

}  // namespace fieldcast::decks::wind
