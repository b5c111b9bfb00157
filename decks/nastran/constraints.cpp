#include <algorithm>

#include "decks/nastran/loads.hpp"

namespace fieldcast::decks::nastran {
namespace {

/// Visits the cards of a set of SPC or MPC, or of the sets that an SPCADD or MPCADD unites.
void each_in_union(Reader& reader, std::string_view kind, const Selection& set,
                   const Bulk::Visit& visit) {
  if (set.id == 0) return;
  const auto names = fmt::format("{0} {0}1 {0}ADD", kind);
  reader.spend(reader.bulk.count(names), set.where);
  const auto sets = reader.bulk.sets(names);
  std::set<Id> seen{set.id};
  for (std::vector<Selection> pending{set}; !pending.empty();) {
    const auto next = pending.back();
    pending.pop_back();
    const auto found = sets.find(next.id);
    if (found == sets.end()) missing_set(reader, kind, next);
    // A union takes the place of plain cards with its id, unless it lists that id.
    bool takes_plain = true;
    for (const auto& entry : found->second)
      if (entry.name.ends_with("ADD")) takes_plain = false;
    for (const auto& entry : found->second) {
      if (!entry.name.ends_with("ADD")) continue;
      const auto card = reader.bulk.card(entry);
      for (int field = card.last(); field > 1; --field) {
        const Id id = card.integer(field, 0);
        takes_plain = takes_plain || id == next.id;
        if (id != 0 && seen.insert(id).second) pending.push_back({id, card.where()});
      }
    }
    for (const auto& entry : found->second)
      if (takes_plain && !entry.name.ends_with("ADD")) visit(reader.bulk.card(entry));
  }
}

void hold_motions(int node, const Motions& motions, double value, std::vector<Support>& supports) {
  for (int motion = 0; motion < 6; ++motion)
    if (motions[motion]) supports.push_back({node, motion, value});
}

}  // namespace

void read_held_motions(const Reader& reader, const Card& card, std::vector<Support>& supports) {
  if (card.last() > 7) card.fail(card.last(), "a blank");
  for (const int field : {2, 5}) {
    if (card.integer(field, 0) == 0) continue;
    const int node = reader.node(card, field);
    hold_motions(node, reader.motions(node, card, field + 1), card.real(field + 2), supports);
  }
}

std::vector<Support> read_supports(Reader& reader, const Selection& set) {
  auto supports = reader.permanent_supports;
  each_in_union(reader, "SPC", set, [&](const Card& card) {
    if (card.name() == "SPC") return read_held_motions(reader, card, supports);
    const auto nodes = reader.listed(reader.nodes, card, 3, card.last());
    reader.spend(nodes.size() * card.motions(2).count(), card.where());
    for (const int node : nodes) hold_motions(node, reader.motions(node, card, 2), 0, supports);
  });
  // Where a motion is held twice, a value other than zero prevails.
  std::ranges::sort(supports, {}, [](const Support& support) {
    return std::tuple(support.node, support.motion, support.value.is_zero());
  });
  const auto end =
      std::unique(supports.begin(), supports.end(), [&](const Support& a, const Support& b) {
        if (a.node != b.node || a.motion != b.motion) return false;
        if (!a.value.is_zero() && !b.value.is_zero() && a.value != b.value)
          throw InputError(
              reader.deck.sources.place(set.where),
              "selects SPC cards that give the point {} two values. Remove one of them.",
              reader.deck.nodes[a.node].number);
        return true;
      });
  supports.erase(end, supports.end());
  return supports;
}

void read_equations(Reader& reader, const Selection& set) {
  each_in_union(reader, "MPC", set, [&](const Card& card) {
    if (card.real(4) == 0) card.fail(4, "a coefficient other than zero");
    std::vector<Term> terms{reader.term(card, 2, card.real(4))};
    for (int field = 5, last = card.last(); field <= last; field += field % 8 == 2 ? 3 : 5)
      if (card.real(field + 2) != 0)
        terms.push_back(reader.term(card, field, card.real(field + 2)));
    reader.deck.equations.push_back(std::move(terms));
  });
}

}  // namespace fieldcast::decks::nastran
