#include "decks/nastran/reader.hpp"

namespace fieldcast::decks::nastran {
namespace {

/// Adds the inertia of a component of a tensor along two directions.
void add_inertia(PointMass& mass, const Value& component, const Triple& a, const Triple& b) {
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) mass.inertia[i][j] = mass.inertia[i][j] + a[i] * b[j] * component;
}

PointMass read_conm2(Reader& reader, const Card& card) {
  PointMass mass{reader.node(card, 2), reader.parameter(card, 4, "M")};
  const Triple& place = reader.place(mass.node);
  const bool absolute = card.integer(3, 0) == -1;
  const Axes axes = absolute ? global_axes : reader.system(card, 3).axes_at(place);
  mass.offset = absolute ? card.triple(5) - place : along(axes, card.triple(5));
  for (int i = 0, field = 9; i < 3; ++i)
    for (int j = 0; j <= i; ++j, ++field) {
      if (card.real(field) == 0) continue;
      const Value given = reader.parameter(card, field, fmt::format("I{}{}", i + 1, j + 1));
      // The card has the products of inertia, which enter the tensor negated.
      add_inertia(mass, i == j ? given : -given, axes[i], axes[j]);
      if (i != j) add_inertia(mass, -given, axes[j], axes[i]);
    }
  return mass;
}

/// A scalar mass is a point mass only on a rotation, on a scalar point, or equally on all three
/// translations.
void read_scalar_masses(Reader& reader) {
  struct Translations {
    Triple masses{};
    Objection objection;
  };
  std::map<int, Translations> translations;
  const auto properties = definitions_on(reader, "PMASS", 2);
  reader.bulk.each_unique("CMASS1 CMASS2 CMASS3 CMASS4", [&](const Card& card) {
    const bool own = card.name().back() == '2' || card.name().back() == '4';
    const auto* property = own ? nullptr : &property_of(card, properties);
    const Card& source = own ? card : property->card;
    const int field = own ? 1 : property->field;
    const auto terms = scalar_terms(reader, card);
    if (terms.size() > 1) return reader.refuse_for(Concern::mass, card, "between two points");
    const auto& [node, translation, rotation] = terms[0];
    PointMass mass{node};
    if (node >= reader.first_scalar_point) {
      mass.mass = reader.parameter(source, field + 1, "M", field);
      reader.permanent_supports.insert(reader.permanent_supports.end(), {{node, 1}, {node, 2}});
      reader.refuse_for(Concern::weight, card, "on a scalar point, under gravity or spin");
    } else if (norm(rotation) > 0) {
      add_inertia(mass, reader.parameter(source, field + 1, "M", field), rotation, rotation);
    } else {
      auto& sum = translations[node];
      sum.objection = objection_to(card, "on only some of a point's translations");
      for (int i = 0; i < 3; ++i)
        if (dot(translation, reader.deck.axes_of(node)[i]) > 0.5)
          sum.masses[i] += source.real(field + 1);
      return;
    }
    reader.deck.masses.push_back(std::move(mass));
  });
  for (const auto& [node, sum] : translations) {
    if (sum.masses[0] == sum.masses[1] && sum.masses[0] == sum.masses[2])
      reader.deck.masses.push_back({node, sum.masses[0]});
    else
      reader.objections[Concern::mass].push_back(sum.objection);
  }
}

}  // namespace

void read_masses(Reader& reader) {
  reader.bulk.each_unique(
      "CONM2", [&](const Card& card) { reader.deck.masses.push_back(read_conm2(reader, card)); });
  read_scalar_masses(reader);
}

}  // namespace fieldcast::decks::nastran
