#include "decks/nastran/reader.hpp"

namespace fieldcast::decks::nastran {
namespace {

void refuse_link_expansion(Reader& reader, const Card& card, int field) {
  if (card.real(field) != 0) reader.refuse_for(Concern::heat, card, "with thermal expansion");
}

void read_rbe2(Reader& reader, const Card& card) {
  // The first real number ends the list of nodes.
  const int last = card.last();
  int end = 4;
  while (end <= last && (card.is_integer(end) || !to_real(card.text(end)))) ++end;
  refuse_link_expansion(reader, card, end);
  RigidLink link{reader.node(card, 2), reader.listed(reader.nodes, card, 4, end - 1),
                 card.motions(3)};
  std::erase(link.nodes, link.reference);
  if (link.nodes.empty() || link.motions.none())
    card.fail("has nothing that depends on it. Give it components and dependent points.");
  reader.deck.rigid_links.push_back(std::move(link));
}

void read_rbar(Reader& reader, const Card& card) {
  const std::array ends{reader.node(card, 2), reader.node(card, 3)};
  int leader = 0;
  Motions motions;
  if (card.name() == "RBAR1") {
    motions = card.motions(4);
    refuse_link_expansion(reader, card, 5);
  } else {
    leader = card.motions(5).all() ? 1 : 0;
    if (card.motions(5 - leader).any() || card.motions(6 + leader).any() ||
        (card.motions(4 + leader).any() && !card.motions(4 + leader).all()))
      return reader.refuse(card, "with independent components at both ends");
    motions = card.motions(7 - leader);
    refuse_link_expansion(reader, card, 8);
  }
  reader.deck.rigid_links.push_back(
      {ends[leader], {ends[1 - leader]}, motions.any() ? motions : Motions().set()});
}

void read_rrod(Reader& reader, const Card& card) {
  const int end = card.integer(4, 0) != 0 ? 0 : 1;
  const int dependent = reader.node(card, 2 + end), other = reader.node(card, 3 - end);
  const Id component = card.integer(4 + end);
  if (component < 1 || component > 3) card.fail(4 + end, "1, 2 or 3");
  const Triple axis = normalized(reader.place(other) - reader.place(dependent));
  const Triple& direction = reader.deck.axes_of(dependent)[component - 1];
  if (std::abs(dot(axis, direction)) < 1e-9)
    card.fail("has no length along its dependent component. Choose another.");
  const Triple first = dot(axis, direction) * direction;
  auto& terms = reader.deck.equations.emplace_back();
  terms = {{dependent, first}, {other, -1 * axis}};
  if (norm(axis - first) > 1e-12) terms.push_back({dependent, axis - first});
  refuse_link_expansion(reader, card, 6);
}

void read_rbe3(Reader& reader, const Card& card) {
  DistributingLink link{reader.node(card, 3), card.motions(4)};
  link.where = card.where();
  const int last = card.last();
  const auto next = [&](int field) {
    while (field <= last && card.blank(field)) ++field;
    return field;
  };
  int at = next(5);
  while (at <= last && to_real(card.text(at))) {
    const double weight = card.real(at);
    const int components = next(at + 1);
    for (at = components + 1;
         at <= last && (card.blank(at) || card.is_integer(at) || card.word(at) == "THRU");)
      ++at;
    for (const int node : reader.listed(reader.nodes, card, components + 1, at - 1))
      link.nodes.push_back({node, weight, card.motions(components)});
  }
  if (card.word(at) == "UM") return reader.refuse(card, "with UM");
  if (card.word(at) == "ALPHA")
    refuse_link_expansion(reader, card, at + 1);
  else if (at <= last)
    card.fail(at, "a weight or a point");
  if (link.nodes.empty() || link.motions.none())
    card.fail("has nothing to average. Give it components, a weight and some points.");
  reader.deck.distributing_links.push_back(std::move(link));
}

}  // namespace

void read_links(Reader& reader) {
  for (const auto& [names, read] : {std::pair("RBE2", &read_rbe2),
                                    {"RBAR RBAR1", &read_rbar},
                                    {"RROD", &read_rrod},
                                    {"RBE3", &read_rbe3}})
    reader.bulk.each_unique(names, std::bind_front(read, std::ref(reader)));
}

}  // namespace fieldcast::decks::nastran
