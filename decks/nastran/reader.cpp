#include "decks/nastran/reader.hpp"

#include <algorithm>

namespace fieldcast::decks::nastran {

std::optional<Id> IdIndex::finish() {
  if (!std::ranges::is_sorted(pairs_)) std::ranges::sort(pairs_);
  table_.clear();
  if (pairs_.empty()) return {};
  const Id least = pairs_.front().first, span = pairs_.back().first - least + 1;
  if (span <= 16 * static_cast<Id>(pairs_.size())) {
    table_.resize(span, -1);
    for (const auto& [id, index] : pairs_) table_[id - least] = index;
  }
  const auto twice = std::ranges::adjacent_find(pairs_, {}, &Pair::first);
  return twice == pairs_.end() ? std::nullopt : std::optional(twice->first);
}

int IdIndex::find(Id id) const {
  if (pairs_.empty() || id < pairs_.front().first || id > pairs_.back().first) return -1;
  if (!table_.empty()) return table_[id - pairs_.front().first];
  const auto found = std::ranges::lower_bound(pairs_, id, {}, &Pair::first);
  return found->first == id ? found->second : -1;
}

std::span<const IdIndex::Pair> IdIndex::within(const std::array<Id, 2>& range) const {
  return {std::ranges::lower_bound(pairs_, range[0], {}, &Pair::first),
          std::ranges::upper_bound(pairs_, range[1], {}, &Pair::first)};
}

Objection objection_to(const Card& card, std::string_view feature) {
  return {fmt::format("{}{}{}", card.name().substr(0, 20), feature.empty() ? "" : " ", feature),
          card.where()};
}

Triple rounded(const Triple& vector, double scale) {
  // A power of two as the step leaves round numbers exact.
  const double step = std::exp2(std::round(std::log2(scale)) - 30);
  Triple result{};
  for (int i = 0; i < 3 && step > 0; ++i) result[i] = std::round(vector[i] / step) * step + 0.0;
  return result;
}

Reader::Reader(Deck& filled, Lines lines)
    : deck(filled),
      control(read_control(lines, filled.sources)),
      bulk(std::move(lines.bulk), filled.sources) {
  for (const auto& file : deck.sources.files()) budget += 4 * file.text.size();
}

int Reader::node_numbered(const Card& card, Id id) const {
  const int index = nodes.find(id);
  if (index < 0) card.fail(fmt::format("names the point {}, which is missing. Add its GRID.", id));
  return index;
}

std::vector<int> Reader::listed(const IdIndex& index, const Card& card, int first, int final) {
  std::vector<int> result;
  for (const auto& range : card.ranges(first, final)) {
    const auto found = index.within(range);
    if (found.empty() && range[0] == range[1])
      card.fail(fmt::format("names the {} {}, which is missing. Add it, or remove it here.",
                            &index == &nodes ? "point" : "element", range[0]));
    spend(found.size(), card.where());
    for (const auto& pair : found) result.push_back(pair.second);
  }
  return result;
}

const System& Reader::system(const Card& card, int field) const {
  const auto found = systems.find(card.integer(field, 0));
  if (found == systems.end())
    card.fail(fmt::format("names the coordinate system {}, which is missing. Add its CORD card.",
                          card.text(field)));
  return found->second;
}

Motions Reader::motions(int node, const Card& card, int field) const {
  const auto given = card.motions(field);
  return node >= first_scalar_point || given.none() ? Motions(1) : given;
}

Term Reader::term(int node, int motion, double weight) const {
  Term result{node};
  (motion < 3 ? result.translation : result.rotation) = weight * deck.axes_of(node)[motion % 3];
  return result;
}

Term Reader::term(const Card& card, int field, double weight) const {
  const int index = node(card, field);
  const auto named = motions(index, card, field + 1);
  if (named.count() != 1) card.fail(field + 1, "one digit");
  int motion = 0;
  while (!named[motion]) ++motion;
  return term(index, motion, weight);
}

Value Reader::parameter(const Card& card, int field, std::string_view name, int id_field) {
  if (card.blank(field) || (card.real(field) == 0 && name != "NSM" && !name.starts_with("THETA")))
    return 0;
  return deck.sources.parameter(fmt::format("{} {} {}", card.name(), card.integer(id_field), name),
                                card.token(field));
}

void Reader::refuse(const Card& card, std::string_view feature) {
  deck.sources.refuse(objection_to(card, feature).what, card.where());
}

void Reader::refuse_in_mesh(const Card& card, std::string_view feature) {
  deck.sources.refuse_in_mesh(objection_to(card, feature).what, card.where());
  incomplete = true;
}

void Reader::refuse_for(Concern concern, const Card& card, std::string_view feature) {
  objections[concern].push_back(objection_to(card, feature));
}

void Reader::refuse_structural_damping(const Card& card) {
  refuse_for(settings["W4"] != 0 ? Concern::dynamics : Concern::harmonic, card, "with damping GE");
}

void Reader::note(const std::string& text) {
  if (std::ranges::find(deck.notes, text) == deck.notes.end()) deck.notes.push_back(text);
}

void Reader::spend(std::size_t items, std::string_view where) {
  if (items > budget)
    throw InputError(deck.sources.place(where),
                     "makes the deck's ranges and subcases expand to more than two million items "
                     "and four for each byte, which is the limit. Use fewer or shorter ones.");
  budget -= items;
}

std::optional<Card> Reader::property(const Card& element, Id id, std::string_view names) {
  const auto& entries = properties[id];
  std::optional<Card> result;
  for (const auto& entry : entries) {
    if (!is_among(entry.name, names)) continue;
    const auto card = bulk.card(entry);
    if (result && !card.same_as(*result))
      card.fail(fmt::format("has the id of a different {}. Renumber or remove one of them.",
                            result->name()));
    result = card;
  }
  // A bare mesh needs no properties, so a missing one is not a fault.
  if (!result)
    refuse(element, entries.empty() ? fmt::format("whose property {} is missing", id)
                                    : fmt::format("with a {}", entries[0].name));
  return result;
}

Topology Reader::topology(const Card& card, Topology linear, Topology quadratic) {
  int given = node_count(linear);
  for (int i = given; i < node_count(quadratic); ++i) given += card.integer(3 + i, 0) != 0;
  if (given == node_count(quadratic)) return quadratic;
  if (given > node_count(linear)) refuse_in_mesh(card, "with only some of its midside nodes");
  return linear;
}

int Reader::add_element(const Card& card, Topology topology, int section,
                        std::span<const int> its_nodes, Set& set, bool softened) {
  for (int i = 0; i < corner_count(topology); ++i)
    if (its_nodes[i] >= first_scalar_point ||
        std::find(its_nodes.begin(), its_nodes.begin() + i, its_nodes[i]) != its_nodes.begin() + i)
      card.fail(fmt::format("cannot have the point {} as a corner. Give it distinct GRIDs.",
                            deck.nodes[its_nodes[i]].number));
  const int index = deck.add_element(topology, section, its_nodes, softened);
  elements.add(card.integer(1), index);
  set.elements.push_back(index);
  return index;
}

int Reader::add_section(Section section) {
  spend(section.plies.size(), section.where);
  deck.sections.push_back(std::move(section));
  return static_cast<int>(deck.sections.size()) - 1;
}

}  // namespace fieldcast::decks::nastran
