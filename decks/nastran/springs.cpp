#include "decks/nastran/reader.hpp"

namespace fieldcast::decks::nastran {
namespace {

void read_scalar_springs(Reader& reader, const std::string& kind, const std::string& symbol) {
  const bool elastic = kind == "ELAS";
  const auto properties = definitions_on(reader, "P" + kind, elastic ? 4 : 2);
  std::map<const Definition*, Value> values;
  reader.bulk.each_unique(fmt::format("C{0}1 C{0}2 C{0}3 C{0}4", kind), [&](const Card& card) {
    Value value;
    if (card.name().back() == '2' || card.name().back() == '4') {
      value = reader.parameter(card, 2, symbol);
      if (elastic && card.real(7) != 0) reader.refuse_structural_damping(card);
    } else {
      const auto& property = property_of(card, properties);
      const auto [found, is_new] = values.try_emplace(&property);
      if (is_new) {
        found->second = reader.parameter(property.card, property.field + 1, symbol, property.field);
        if (elastic && property.card.real(property.field + 2) != 0)
          reader.refuse_structural_damping(property.card);
      }
      value = found->second;
    }
    auto terms = scalar_terms(reader, card);
    if (!value.is_zero())
      reader.deck.springs.push_back(
          {std::move(terms), elastic ? value : 0, elastic ? 0 : value, card.where()});
  });
}

void read_viscous_rods(Reader& reader) {
  const auto properties = definitions_on(reader, "PVISC", 4);
  std::map<const Definition*, std::array<Value, 2>> values;
  reader.bulk.each_unique("CVISC", [&](const Card& card) {
    const auto& property = property_of(card, properties);
    const auto [found, is_new] = values.try_emplace(&property);
    if (is_new)
      found->second = {reader.parameter(property.card, property.field + 1, "CE", property.field),
                       reader.parameter(property.card, property.field + 2, "CR", property.field)};
    const int a = reader.node(card, 3), b = reader.node(card, 4);
    const Triple axis = normalized(reader.place(b) - reader.place(a));
    if (norm(axis) == 0) card.fail("has no length. Correct its nodes.");
    const auto& [stretch, twist] = found->second;
    auto& springs = reader.deck.springs;
    if (!stretch.is_zero())
      springs.push_back({{{a, axis}, {b, -1 * axis}}, 0, stretch, card.where()});
    if (!twist.is_zero())
      springs.push_back({{{a, {}, axis}, {b, {}, -1 * axis}}, 0, twist, card.where()});
  });
}

Bushing read_pbush(Reader& reader, const Card& card) {
  Bushing bushing;
  for (int at = 2, last = card.last(); at <= last; at += 8) {
    const auto flag = card.word(at);
    if (flag == "K" || flag == "B") {
      for (int i = 0; i < 6; ++i)
        (flag == "K" ? bushing.stiffness : bushing.damping)[i] =
            reader.parameter(card, at + 1 + i, fmt::format("{}{}", flag, i + 1));
    } else if (flag == "RCV" || !card.any(at + 1, at + 6)) {
      continue;
    } else if (flag == "GE") {
      reader.refuse_structural_damping(card);
    } else if (flag == "M" || flag == "T") {
      reader.refuse_for(flag == "M" ? Concern::mass : Concern::heat, card, "with " + flag);
    } else {
      card.fail(at, "K, B, GE, RCV, M or T");
    }
  }
  return bushing;
}

Axes bushing_axes(const Reader& reader, const Card& card, const Bushing& bushing,
                  const Triple& chord) {
  const Triple& start = reader.place(bushing.node);
  if (!card.blank(8)) return reader.system(card, 8).axes_at(start);
  if (norm(chord) == 0) card.fail("has no length to take its axes from. Give it a CID.");
  const Triple vector = card.is_integer(5) && card.blank(6) && card.blank(7)
                            ? reader.place(reader.node(card, 5)) - start
                            : along(reader.deck.axes_of(bushing.node), card.triple(5));
  if (norm(cross(normalized(chord), normalized(vector))) > 1e-9) return axes_from(chord, vector);
  for (const int i : {1, 2, 4, 5})
    if (!bushing.stiffness[i].is_zero() || !bushing.damping[i].is_zero())
      card.fail("acts across its axis, but has no orientation. Give it a vector or a CID.");
  return axes_from(chord, global_axes[std::abs(normalized(chord)[1]) < 0.7 ? 1 : 2]);
}

void read_bushings(Reader& reader) {
  const auto cards = reader.bulk.index("PBUSH");
  std::map<Id, Bushing> properties;
  reader.bulk.each_unique("CBUSH", [&](const Card& card) {
    const Id id = card.integer(2, card.integer(1));
    if (!cards.contains(id))
      card.fail(fmt::format("names PBUSH {}, which is missing. Add it.", id));
    if (!properties.contains(id))
      properties[id] = read_pbush(reader, reader.bulk.card(cards.at(id)));
    auto bushing = properties[id];
    bushing.where = card.where();
    bushing.node = reader.node(card, 3);
    if (card.integer(4, 0) != 0) bushing.other = reader.node(card, 4);
    const Triple& start = reader.place(bushing.node);
    const Triple chord = bushing.other < 0 ? Triple{} : reader.place(bushing.other) - start;
    bushing.axes = bushing_axes(reader, card, bushing, chord);
    bushing.offset = card.integer(10, -1) < 0
                         ? card.real(9, 0.5) * chord
                         : along(reader.system(card, 10).axes_at(start), card.triple(11));
    reader.deck.bushings.push_back(std::move(bushing));
  });
}

}  // namespace

std::map<Id, Definition> definitions_on(const Reader& reader, std::string_view name, int stride) {
  std::map<Id, Definition> result;
  reader.bulk.each(name, [&](const Card& card) {
    if (card.last() > 8) card.fail(card.last(), "a blank");
    for (int field = 1; field <= 8; field += stride) {
      if (card.integer(field, 0) == 0) continue;
      const auto [found, is_new] = result.emplace(card.integer(field), Definition{card, field});
      if (!is_new && !(found->second.field == field && found->second.card.same_as(card)))
        card.fail(fmt::format("defines {} a second time. Renumber or remove one.", found->first));
    }
  });
  return result;
}

const Definition& property_of(const Card& element, const std::map<Id, Definition>& properties) {
  const Id id = element.integer(2, element.integer(1));
  const auto found = properties.find(id);
  if (found == properties.end())
    element.fail(
        fmt::format("names P{} {}, which is missing. Add it.", element.name().substr(1, 4), id));
  return found->second;
}

std::vector<Term> scalar_terms(const Reader& reader, const Card& card) {
  const bool has_components = card.name().back() < '3';
  std::vector<Term> terms;
  for (const int field : {3, has_components ? 5 : 4}) {
    if (card.integer(field, 0) == 0) continue;
    const double weight = terms.empty() ? 1 : -1;
    terms.push_back(has_components ? reader.term(card, field, weight)
                                   : reader.term(reader.node(card, field), 0, weight));
  }
  if (terms.empty()) card.fail("is grounded at both ends. Give it a point.");
  return terms;
}

void read_springs(Reader& reader) {
  read_scalar_springs(reader, "ELAS", "K");
  read_scalar_springs(reader, "DAMP", "B");
  read_viscous_rods(reader);
  read_bushings(reader);
}

}  // namespace fieldcast::decks::nastran
