#include <algorithm>

#include "decks/nastran/materials.hpp"

namespace fieldcast::decks::nastran {
namespace {

struct SolidProperty {
  int section = 0;
  Set* set = nullptr;
  bool full = false;        ///< Whether it asks for plain integration.
  bool two_points = false;  ///< Whether it asks for two points each way.
};

SolidProperty read_solid_property(Reader& reader, Materials& materials, const Card& element) {
  const Id id = element.integer(2);
  SolidProperty result{.set = &reader.deck.sets[fmt::format("PSOLID {}", id)]};
  Section section{.kind = Section::Kind::solid, .where = element.where()};
  if (const auto card = reader.property(element, id, "PSOLID")) {
    const auto material = materials.find(*card, 2, Materials::Use::solid);
    section.where = card->where();
    section.material = material.index;
    if (!material.isotropic && card->integer(3, 0) < 0) {
      reader.refuse(*card, "with material axes that follow each element");
    } else if (!material.isotropic) {
      const auto& system = reader.system(*card, 3);
      section.material_axes.axes = system.axes;
      if (system.kind == 'C') section.material_axes.cylinder = system.origin;
      if (system.kind == 'S') reader.refuse(*card, "with spherical material axes");
    }
    result.full = is_among(card->word(6), "1 FULL");
    result.two_points = is_among(card->word(4), "2 TWO");
    if (!card->blank(4) && !is_among(card->word(4), "0 2 3 BUBBLE TWO THREE"))
      reader.refuse(*card, "with IN = " + card->word(4));
    if (!card->blank(7) && card->word(7) != "SMECH") reader.refuse(*card, "of a fluid");
  }
  result.section = reader.add_section(std::move(section));
  return result;
}

/// What differs between the three shapes.
struct SolidShape {
  std::string_view name;
  Topology linear, quadratic;
  std::vector<int> order;     ///< Nastran's index of each of the Deck's nodes.
  std::vector<int> mirrored;  ///< The Deck's nodes in the order that turns the cell inside out.
};

/// Nastran accepts a solid whose nodes run either way round.
bool is_inside_out(const Reader& reader, std::span<const int> nodes, int corners) {
  const auto edge = [&](int from, int to) {
    return reader.place(nodes[to]) - reader.place(nodes[from]);
  };
  if (corners < 8) return dot(cross(edge(0, 1), edge(0, 2)), edge(0, 3)) < 0;
  return dot(cross(edge(0, 2) + edge(4, 6), edge(1, 3) + edge(5, 7)), edge(0, 4) + edge(2, 6)) < 0;
}

}  // namespace

void read_solids(Reader& reader, Materials& materials) {
  const std::array<SolidShape, 3> shapes{
      {{"CTETRA",
        Topology::tetrahedron4,
        Topology::tetrahedron10,
        {0, 1, 2, 3, 4, 5, 6, 7, 8, 9},
        {0, 2, 1, 3, 6, 5, 4, 7, 9, 8}},
       {"CPENTA",
        Topology::wedge6,
        Topology::wedge15,
        {0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 13, 14, 9, 10, 11},
        {3, 4, 5, 0, 1, 2, 9, 10, 11, 6, 7, 8, 12, 13, 14}},
       {"CHEXA",
        Topology::hexahedron8,
        Topology::hexahedron20,
        {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 16, 17, 18, 19, 12, 13, 14, 15},
        {4, 5, 6, 7, 0, 1, 2, 3, 12, 13, 14, 15, 8, 9, 10, 11, 16, 17, 18, 19}}}};
  std::map<Id, SolidProperty> properties;
  for (const auto& shape : shapes)
    reader.bulk.each_unique(shape.name, [&](const Card& card) {
      const auto topology = reader.topology(card, shape.linear, shape.quadratic);
      if (card.last() > 2 + node_count(shape.quadratic)) card.fail(card.last(), "a blank");
      const int count = node_count(topology);
      std::array<int, 20> nodes{};
      for (int i = 0; i < count; ++i) nodes[i] = reader.node(card, 3 + shape.order[i]);
      if (is_inside_out(reader, nodes, corner_count(topology))) {
        const auto given = nodes;
        for (int i = 0; i < count; ++i) nodes[i] = given[shape.mirrored[i]];
      }
      const auto [found, is_new] = properties.try_emplace(card.integer(2));
      auto& property = found->second;
      if (is_new) property = read_solid_property(reader, materials, card);
      const bool softened = topology == Topology::hexahedron8
                                ? !property.full
                                : topology == Topology::hexahedron20 && property.two_points;
      reader.add_element(card, topology, property.section, std::span(nodes).first(count),
                         *property.set, softened);
    });
}

}  // namespace fieldcast::decks::nastran
