#include "decks/wind/frame.hpp"

#include <numeric>

namespace fieldcast::decks::wind {

void add_modes_case(Deck& deck, std::string_view where) {
  deck.cases.push_back({.kind = Case::Kind::modes, .name = "modes", .where = where, .modes = 10});
}

void hold(Deck& deck, int node, Motions motions) {
  for (int motion = 0; motion < 6; ++motion)
    if (motions[motion]) deck.cases.back().supports.push_back({node, motion});
}

int add_node(Deck& deck, const Triple& place) {
  deck.nodes.push_back({place, deck.nodes.empty() ? 1 : deck.nodes.back().number + 1});
  return static_cast<int>(deck.nodes.size()) - 1;
}

int add_material(Deck& deck, const std::string& name, const Value& youngs_modulus,
                 const Value& poisson_ratio, const Value& density) {
  deck.materials.push_back({.name = name,
                            .youngs_moduli = {youngs_modulus},
                            .poisson_ratios = {poisson_ratio},
                            .shear_moduli = {youngs_modulus / (2 * (1 + poisson_ratio))},
                            .density = density});
  return static_cast<int>(deck.materials.size()) - 1;
}

int add_section(Deck& deck, Section section) {
  if (section.end_sizes == section.sizes) section.end_sizes.reset();
  deck.sections.push_back(std::move(section));
  return static_cast<int>(deck.sections.size()) - 1;
}

void add_line(Deck& deck, int section, int from, int to, const std::string& set) {
  deck.sets[set].elements.push_back(
      deck.add_element(Topology::line2, section, std::array{from, to}));
}

Groups::Groups(std::size_t size) : parents_(size) {
  std::iota(parents_.begin(), parents_.end(), 0);
}

void Groups::join(int a, int b) {
  a = leader(a);
  b = leader(b);
  parents_[std::max(a, b)] = std::min(a, b);
}

int Groups::leader(int item) {
  while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
  return item;
}

}  // namespace fieldcast::decks::wind
