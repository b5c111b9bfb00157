// Springs, dashpots, point masses and rotary inertias.

#include "decks/abaqus/properties.hpp"

namespace fieldcast::decks::abaqus {
namespace {

void require_real_nodes(Model& model, const Card& card, const Item& item) {
  for (const int node : model.nodes_of(item))
    if (model.deck.rotation_nodes.contains(node)) model.refuse(card, " on a ROT NODE");
}

void add_axial_connector(Model& model, const Card& card, const Item& item, const Value& value) {
  require_real_nodes(model, card, item);
  const Triple line = model.place(item.nodes[1]) - model.place(item.nodes[0]);
  if (norm(line) == 0)
    model.fail(card.where,
               "the element at node {} has no length, and so no direction. Move a node, or use "
               "SPRING2 or DASHPOT2.",
               model.deck.nodes[item.nodes[0]].number);
  Bushing bushing{item.nodes[0], item.nodes[1], {}, axes_along(line)};
  (card.keyword == "SPRING" ? bushing.stiffness : bushing.damping)[0] = value;
  bushing.where = card.where;
  model.deck.bushings.push_back(bushing);
}

}  // namespace

void read_connector(Model& model, const Property& property) {
  const auto& card = property.card;
  if (card.has("NONLINEAR")) return model.refuse(card, ", NONLINEAR");
  const auto* orientation = orientation_of(model, property.scope, card);
  // The first line of an axial element's card is blank.
  const bool is_axial = model.items[property.items[0]].type->axial;
  const std::size_t lines = is_axial ? 1 : 2;
  const auto rows = rows_of(card, lines);
  if (rows.size() > lines) return model.refuse(card, " with a table");
  const Value value = model.parameter(property.name, rows.back()[0]);

  for (const int index : property.items) {
    const auto& item = model.items[index];
    if (item.type->axial != is_axial)
      model.fail(card.where, "{} serves axial elements and others. Give each kind its own set.",
                 card.title());
    if (is_axial) {
      add_axial_connector(model, card, item, value);
      continue;
    }
    ScalarSpring spring{.where = card.where};
    (card.keyword == "SPRING" ? spring.stiffness : spring.damping) = value;
    for (int end = 0; end < item.type->nodes; ++end) {
      const int node = item.nodes[end];
      if (!orientation && model.is_abaqus && model.deck.nodes[node].axes >= 0)
        model.refuse(card, " without ORIENTATION at a node with a *TRANSFORM");
      const auto axes =
          orientation ? orientation->at(model.place(node)) : property.scope.placement.axes;
      spring.terms.push_back(model.term(node, model.motion(rows[0][end]), axes, end == 0 ? 1 : -1));
    }
    model.deck.springs.push_back(std::move(spring));
  }
}

void read_point_mass(Model& model, const Property& property) {
  const auto& card = property.card;
  const auto row = rows_of(card, 1)[0];
  model.allow(card, "TYPE", "ISOTROPIC");
  for (const auto* damping : {"ALPHA", "COMPOSITE"})
    if (model.option(card, damping, 0) != 0) model.refuse(card, " with damping");
  const auto* orientation = orientation_of(model, property.scope, card);
  constexpr int pairs[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};

  for (const int index : property.items) {
    const auto& item = model.items[index];
    require_real_nodes(model, card, item);
    auto& point = model.deck.masses.emplace_back(PointMass{item.nodes[0]});
    if (card.keyword == "MASS") {
      point.mass = model.parameter(property.name, row[0]);
      continue;
    }
    const auto axes =
        orientation ? orientation->at(model.place(point.node)) : property.scope.placement.axes;
    for (int column = 0; column < 6; ++column) {
      if (model.number(row[column], 0) == 0) continue;
      const auto [a, b] = pairs[column];
      const Value value =
          model.parameter(fmt::format("{} I{}{}", property.name, a + 1, b + 1), row[column]);
      for (int i = 0; i < 3; ++i)
        for (int j = 0; j < 3; ++j)
          point.inertia[i][j] =
              point.inertia[i][j] +
              (axes[a][i] * axes[b][j] + (a == b ? 0 : axes[b][i] * axes[a][j])) * value;
    }
  }
}

}  // namespace fieldcast::decks::abaqus
