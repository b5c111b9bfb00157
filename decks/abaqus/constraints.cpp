// Rigid bodies, couplings and ties.

#include "decks/abaqus/model.hpp"

namespace fieldcast::decks::abaqus {
namespace {

constexpr Motions all_six = 0b111111, translations_only = 0b111;

void add_rigid_link(Model& model, int reference, std::vector<int> nodes, Motions motions) {
  Members members{std::move(nodes)};
  std::erase(members.indices, reference);
  if (!members.tidy().empty())
    model.deck.rigid_links.push_back({reference, members.tidy(), motions});
}

void read_rigid_body(Model& model, const Scope& scope, const Card& card) {
  model.allow(card, "POSITION", "INPUT");
  card.ignore({"ISOTHERMAL"});
  std::vector<int> tied, pinned;
  for (const auto* name : {"NSET", "TIENSET"})
    if (const auto* set = card.find(name)) tied = model.nodes_named(scope, set->value);
  if (const auto* set = card.find("PINNSET")) pinned = model.nodes_named(scope, set->value);
  if (const auto* set = card.find("ELSET"))
    for (const int item : model.items_named(scope, set->value))
      for (const int node : model.nodes_of(model.items[item])) tied.push_back(node);
  if (tied.empty() && pinned.empty()) return;

  auto& nodes = model.deck.nodes;
  int reference = static_cast<int>(nodes.size());
  if (const auto* name = card.find("REFNODE"))
    reference = model.node_named(scope, name->value);
  else
    nodes.push_back({model.place(tied.empty() ? pinned[0] : tied[0])});
  if (const auto* name = card.find("ROTNODE")) {
    const int rotation = model.node_named(scope, name->value);
    model.deck.rotation_nodes[rotation] = reference;
    if (model.deck.axes_of(rotation) != model.deck.axes_of(reference))
      model.refuse(card, " whose REF NODE and ROT NODE have different axes");
    std::erase(tied, rotation);
  }
  add_rigid_link(model, reference, std::move(tied), all_six);
  add_rigid_link(model, reference, std::move(pinned), translations_only);
}

/// The range of motions in two fields of a row, or all if it has none.
Motions motions_in_row(const Model& model, const Row& row, std::size_t column) {
  if (row[column].empty()) return all_six;
  const int first = model.motion(row[column]);
  const int last = row[column + 1].empty() ? first : model.motion(row[column + 1]);
  Motions motions;
  for (int motion = first; motion <= last; ++motion) motions.set(motion);
  return motions;
}

/// Axes matter only to a coupling of some of the translations, or some of the rotations.
void require_global_axes(Model& model, const Scope& scope, const Card& card, Motions motions,
                         std::span<const int> nodes) {
  const bool is_local =
      card.has("ORIENTATION") || scope.placement.axes != global_axes ||
      std::ranges::any_of(nodes, [&](int node) { return model.deck.nodes[node].axes >= 0; });
  if (is_local &&
      ((motions & translations_only).count() % 3 != 0 || (motions >> 3).count() % 3 != 0))
    model.refuse(card, " of some directions in local axes");
}

void read_coupling(Model& model, const Scope& scope, const Card& card) {
  card.ignore({"CONSTRAINTNAME"});
  const int reference = model.node_named(scope, model.required(card, "REFNODE"));
  const auto& surface =
      model.entry_named(model.surfaces, scope, model.required(card, "SURFACE"), "surface").second;
  model.spend(surface.sides.size() + surface.nodes.size(), card.where);
  const Card* kind = &card == &model.cards.back() ? &card : &card + 1;
  if (!is_among(kind->keyword, "KINEMATIC DISTRIBUTING"))
    model.fail(card.where, "*COUPLING has no kind. Put *KINEMATIC or *DISTRIBUTING after it.");
  kind->used = true;
  Motions motions;
  for (const auto& row : rows_of(*kind, 1)) motions |= motions_in_row(model, row, 0);

  if (kind->keyword == "DISTRIBUTING") {
    model.allow(*kind, "WEIGHTINGMETHOD", "UNIFORM");
    model.allow(*kind, "COUPLING", "CONTINUUM");
    model.allow(*kind, "ROTATIONALCOUPLING", "CONTINUUM");
    if (!surface.sides.empty() && !surface.nodes.empty())
      model.refuse(*kind, " over both faces and edges");
    DistributingLink link{reference, motions | translations_only, {}, {}, card.where};
    require_global_axes(model, scope, card, link.motions, {&reference, 1});
    link.nodes.reserve(surface.nodes.size());
    link.faces.reserve(surface.sides.size());
    for (const auto& [node, weight] : surface.nodes) link.nodes.push_back({node, weight});
    for (const auto& side : surface.sides) link.faces.push_back(model.corners(side));
    model.deck.distributing_links.push_back(std::move(link));
    return;
  }
  std::vector<int> nodes;
  nodes.reserve(surface.nodes.size());
  for (const auto& weighted : surface.nodes) nodes.push_back(weighted.first);
  for (const auto& side : surface.sides) {
    const auto on_side = model.nodes_on(side);
    nodes.insert(nodes.end(), on_side.begin(), on_side.end());
  }
  require_global_axes(model, scope, card, motions, nodes);
  add_rigid_link(model, reference, std::move(nodes), motions);
}

void read_kinematic_coupling(Model& model, const Scope& scope, const Card& card) {
  const int reference = model.node_named(scope, model.required(card, "REFNODE"));
  std::map<int, Motions> by_node;
  for (const auto& row : rows_of(card))
    for (const int node : model.nodes_named(scope, row[0]))
      by_node[node] |= motions_in_row(model, row, 1);
  std::map<unsigned long, std::vector<int>> groups;
  for (const auto& [node, motions] : by_node) groups[motions.to_ulong()].push_back(node);
  for (const auto& [motions, nodes] : groups) {
    require_global_axes(model, scope, card, motions, nodes);
    add_rigid_link(model, reference, nodes, motions);
  }
}

void read_distributing_coupling(Model& model, const Scope& scope, const Card& card) {
  const auto items = model.items_named(scope, model.required(card, "ELSET"));
  if (items.size() != 1 || model.items[items[0]].type->family != Family::coupling)
    model.fail(card.where, "{} needs a set of one DCOUP3D element. Correct ELSET.", card.title());
  DistributingLink link{.reference = model.items[items[0]].nodes[0], .where = card.where};
  double total = 0;
  for (const auto& row : rows_of(card))
    for (const int node : model.nodes_named(scope, row[0])) {
      link.nodes.push_back({node, model.number(row[1], 1)});
      total += link.nodes.back().weight;
    }
  if (!(total > 0)) model.fail(card.where, "{} has no weight. List its nodes.", card.title());
  if (model.is_abaqus) return model.deck.distributing_links.push_back(std::move(link));
  // CalculiX takes the plain mean, wherever the reference lies, and so carries no moment.
  for (int motion = 0; motion < 3; ++motion) {
    auto& terms = model.deck.equations.emplace_back();
    for (const auto& weighted : link.nodes)
      if (weighted.weight != 0)
        terms.push_back(model.term(weighted.node, motion, global_axes, weighted.weight / total));
    terms.push_back(model.term(link.reference, motion, global_axes, -1));
  }
}

void read_tie(Model& model, const Scope& scope, const Card& card) {
  card.ignore({"NAME", "ADJUST", "TYPE"});
  if (card.has("CYCLICSYMMETRY")) return model.refuse(card, ", CYCLIC SYMMETRY");
  const auto set_of = [&](std::string_view field) {
    const auto& name = model.entry_named(model.surfaces, scope, field, "surface").first;
    return model.deck.sets.contains("SURFACE " + name) ? "SURFACE " + name : name;
  };
  for (const auto& row : rows_of(card, 1)) {
    Tie tie{set_of(row[0]), set_of(row[1])};
    if (const double gap = model.option(card, "POSITIONTOLERANCE", 0); gap > 0) tie.gap = gap;
    model.deck.ties.push_back(std::move(tie));
  }
}

}  // namespace

void read_constraints(Model& model) {
  // Rigid bodies come first, since they decide what a ROT NODE means everywhere else.
  for (const auto& scope : model.scopes)
    for (const auto* card : scope.take("RIGIDBODY")) read_rigid_body(model, scope, *card);
  for (const auto& scope : model.scopes) {
    for (const auto* card : scope.take("COUPLING")) read_coupling(model, scope, *card);
    for (const auto* card : scope.take("KINEMATICCOUPLING"))
      read_kinematic_coupling(model, scope, *card);
    for (const auto* card : scope.take("DISTRIBUTINGCOUPLING"))
      read_distributing_coupling(model, scope, *card);
    for (const auto* card : scope.take("TIE")) read_tie(model, scope, *card);
  }
}

}  // namespace fieldcast::decks::abaqus
