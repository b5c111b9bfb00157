#include <numbers>

#include "decks/nastran/profiles.hpp"

namespace fieldcast::decks::nastran {
namespace {

struct BeamFamily {
  BeamProperty property;
  Set* set = nullptr;
  /// By the orientation, the two offsets and the pin flags that elements give.
  std::map<std::array<Triple, 4>, int> variants;
};

struct BeamPlacement {
  Axes axes{};
  double length = 0;
  std::array<Triple, 2> offsets{};
};

/// `defaults` is the BAROR or BEAMOR.
BeamPlacement place_beam(const Reader& reader, const Card& card, const Card& defaults,
                         const std::array<int, 2>& ends) {
  const auto& source = card.blank(8) ? defaults : card;
  // A number in this field is a twist that only p-elements have.
  const auto code = source.blank(8) || to_real(source.text(8)) == 0.0 ? "GGG" : source.word(8);
  if (!is_among(code, "GGG BGG GGO BGO GOG BOG GOO BOO")) source.fail(8, "an OFFT such as GGG");

  const auto given = [&](int field) -> const Card& { return card.blank(field) ? defaults : card; };
  const auto& first = given(5);
  Triple vector{};
  if (first.is_integer(5) && first.blank(6) && first.blank(7) && card.blank(6) && card.blank(7)) {
    vector = reader.place(reader.node(first, 5)) - reader.place(ends[0]);
  } else {
    vector = {first.real(5), given(6).real(6), given(7).real(7)};
    if (code[0] == 'G') vector = along(reader.deck.axes_of(ends[0]), vector);
  }

  BeamPlacement result;
  const Triple chord = reader.place(ends[1]) - reader.place(ends[0]);
  for (int end = 0; end < 2; ++end)
    result.offsets[end] =
        along(code[1 + end] == 'O' ? axes_from(chord, vector) : reader.deck.axes_of(ends[end]),
              card.triple(11 + 3 * end));
  const Triple axis = chord + result.offsets[1] - result.offsets[0];
  result.length = norm(axis);
  if (!(result.length > 0 && norm(result.offsets[0]) + norm(result.offsets[1]) < 1e60))
    card.fail("has no length. Correct its nodes or its offsets.");
  result.axes = axes_from(axis, vector);
  if (!(norm(cross(result.axes[0], normalized(vector))) > 1e-9))
    card.fail("has no orientation across its axis. Give it a vector or a node G0 off that axis.");
  return result;
}

int beam_section(Reader& reader, const Card& card, const BeamPlacement& placement,
                 BeamFamily& family) {
  const auto& [common, turn, round] = family.property;
  const std::array releases{card.motions(9), card.motions(10)};
  for (const auto& pins : releases) {
    if (pins[0] || pins[1] || pins[2]) reader.refuse(card, "with a pin flag on a translation");
    if (turn != 0 && pins[4] != pins[5])
      reader.refuse(card, "with a hinge that is not about a principal axis");
  }
  if (card.name() == "CBEAM" && card.any(17, 18)) reader.refuse(card, "with warping points");

  const bool oriented = !round || releases[0].any() || releases[1].any();
  const Triple height =
      oriented ? rounded(along(placement.axes, {0, -std::sin(turn), std::cos(turn)})) : Triple{};
  const auto& offsets = placement.offsets;
  const auto [found, is_new] = family.variants.try_emplace(
      {height, rounded(offsets[0], norm(offsets[0])), rounded(offsets[1], norm(offsets[1])),
       Triple{static_cast<double>(releases[0].to_ulong()),
              static_cast<double>(releases[1].to_ulong()), 0}});
  if (is_new) {
    auto section = common;
    if (oriented) section.orientation = height;
    section.end_offsets = offsets;
    section.releases = releases;
    found->second = reader.add_section(std::move(section));
  }
  return found->second;
}

struct RodProperty {
  int section = 0;
  Set* set = nullptr;
  Value torsional_rigidity;
};

/// Of a PROD, a PTUBE or a CONROD.
RodProperty read_rod_property(Reader& reader, Materials& materials, const Card& card) {
  const int at = card.name() == "CONROD" ? 4 : 2;
  const auto material = materials.find(card, at, Materials::Use::line);
  Section section{.kind = Section::Kind::rod, .where = card.where(), .material = material.index};
  Value area, torsion;
  if (card.name() == "PTUBE") {
    const double diameter = card.positive(3);
    if (card.real(6, diameter) != diameter && card.real(6) != 0)
      reader.refuse(card, "with a taper");
    if (card.real(4) < 0 || card.real(4) > diameter / 2) card.fail(4, "a wall within the radius");
    const Value outer = reader.parameter(card, 3, "OD"), wall = reader.parameter(card, 4, "T");
    const Value inner = wall.is_zero() ? 0 : outer - 2 * wall;
    area = std::numbers::pi / 4 * (outer * outer - inner * inner);
    torsion = std::numbers::pi / 32 * (pow(outer, 4) - pow(inner, 4));
    section.extra_mass = reader.parameter(card, 5, "NSM");
  } else {
    area = reader.parameter(card, at + 1, "A");
    torsion = reader.parameter(card, at + 2, "J");
    section.extra_mass = reader.parameter(card, at + 4, "NSM");
  }
  if (!(area.number() > 0)) reader.refuse(card, "without an area");
  section.sizes["area"] = area;
  return {reader.add_section(std::move(section)), nullptr, torsion * material.shear_modulus};
}

}  // namespace

void read_beams(Reader& reader, Materials& materials) {
  const bool keeps_axes = reader.bulk.count("PLOAD1") > 0;
  for (const std::string kind : {"BAR", "BEAM"}) {
    Card defaults(reader.deck.sources);
    reader.bulk.each(kind + "OR", [&](const Card& card) { defaults = card; });
    std::map<Id, BeamFamily> families;
    reader.bulk.each_unique("C" + kind, [&](const Card& card) {
      const Id id = card.integer(2, defaults.integer(2, card.integer(1)));
      const auto [found, is_new] = families.try_emplace(id);
      auto& family = found->second;
      if (is_new) {
        const auto property = reader.property(card, id, fmt::format("P{0} P{0}L", kind));
        family.set = &reader.deck.sets[property ? fmt::format("{} {}", property->name(), id)
                                                : fmt::format("P{} {}", kind, id)];
        family.property = property
                              ? read_beam_property(reader, materials, *property)
                              : BeamProperty{{.kind = Section::Kind::beam, .where = card.where()}};
      }
      const std::array ends{reader.node(card, 3), reader.node(card, 4)};
      // A bare mesh has neither properties nor orientations.
      const auto placement = family.property.section.sizes.empty()
                                 ? BeamPlacement{}
                                 : place_beam(reader, card, defaults, ends);
      const int element = reader.add_element(
          card, Topology::line2, beam_section(reader, card, placement, family), ends, *family.set);
      if (keeps_axes) reader.beam_axes[element] = {placement.axes, placement.length};
    });
  }
}

void read_rods(Reader& reader, Materials& materials) {
  const auto add = [&](const Card& card, int first, const RodProperty& property) {
    const std::array ends{reader.node(card, first), reader.node(card, first + 1)};
    reader.add_element(card, Topology::line2, property.section, ends, *property.set);
    const Triple chord = reader.place(ends[1]) - reader.place(ends[0]), axis = normalized(chord);
    if (norm(chord) == 0) card.fail("has no length. Correct its nodes.");
    if (!property.torsional_rigidity.is_zero())
      reader.deck.springs.push_back({{{ends[0], {}, axis}, {ends[1], {}, -1 * axis}},
                                     property.torsional_rigidity / norm(chord),
                                     0,
                                     card.where()});
  };
  reader.bulk.each_unique("CONROD", [&](const Card& card) {
    auto property = read_rod_property(reader, materials, card);
    property.set = &reader.deck.sets["CONROD"];
    add(card, 2, property);
  });
  for (const std::string kind : {"ROD", "TUBE"}) {
    std::map<Id, RodProperty> properties;
    reader.bulk.each_unique("C" + kind, [&](const Card& card) {
      const auto [found, is_new] = properties.try_emplace(card.integer(2, card.integer(1)));
      auto& [id, property] = *found;
      if (is_new) {
        if (const auto source = reader.property(card, id, "P" + kind))
          property = read_rod_property(reader, materials, *source);
        else
          property.section =
              reader.add_section({.kind = Section::Kind::rod, .where = card.where()});
        property.set = &reader.deck.sets[fmt::format("P{} {}", kind, id)];
      }
      add(card, 3, property);
    });
  }
}

}  // namespace fieldcast::decks::nastran
