// Parts, instances, nodes and elements.

#include "decks/abaqus/model.hpp"

namespace fieldcast::decks::abaqus {
namespace {

/// An instance is moved, and then turned about a line in the assembly's axes.
Placement instance_placement(const Model& model, const Card& card) {
  Placement placement;
  for (const auto& row : rows_of(card)) {
    if (row.size() <= 3) {
      placement.origin = placement.origin + model.triple(row, 0);
      continue;
    }
    const Triple through = model.triple(row, 0);
    const Triple axis = normalized(model.triple(row, 3) - through);
    const double angle = model.number(row[6], 0);
    if (angle != 0 && norm(axis) == 0)
      model.fail(row.text, "turns about a line whose two points coincide. Move one.");
    placement.origin = through + turned(placement.origin - through, axis, angle);
    for (auto& direction : placement.axes) direction = turned(direction, axis, angle);
  }
  return placement;
}

Placement nodal_system(const Model& model, const Card& card) {
  const auto rows = rows_of(card, 2);
  Placement system{model.triple(rows[0], 0)};
  if (rows[0].size() <= 3) return system;
  Triple x = model.triple(rows[0], 3) - system.origin;
  if (rows[1].size() == 0) x[2] = 0;
  system.axes = axes_from(
      x, rows[1].size() == 0 ? cross(global_axes[2], x) : model.triple(rows[1], 0) - system.origin);
  if (norm(system.axes[2]) == 0)
    model.fail(card.where, "*SYSTEM has points on one line. Move one of them off it.");
  return system;
}

void read_node_card(Model& model, Scope& scope, const Card& card, const Placement& system) {
  auto& nodes = model.deck.nodes;
  const auto kind = card.get("SYSTEM", "R");
  if (!is_among(kind, "R C"))
    model.deck.sources.refuse_in_mesh("*NODE, SYSTEM=" + kind, card.where);
  const bool is_cylindrical = kind == "C";
  auto* listed = card.has("NSET") ? &scope.listed[&card] : nullptr;
  Row row;
  for (Rows rows(card); rows.next(row);) {
    const auto number = model.integer(row[0]);
    Triple place = model.triple(row, 1);
    if (is_cylindrical) place = turned({place[0], 0, place[2]}, global_axes[2], place[1]);
    if (model.is_abaqus && row.size() > 4 && norm(model.triple(row, 4)) > 0)
      model.refuse(card, " with a normal", row.text);
    int index = scope.nodes.find(number);
    if (index < 0) {
      index = static_cast<int>(nodes.size());
      scope.nodes.set(number, index);
      nodes.push_back({{}, number, scope.instance});
    }
    nodes[index].place = scope.placement.point(system.point(place));
    if (listed) listed->push_back(index);
  }
}

/// Only the numbers matter, so that sets can still be read and all refusals be listed together.
void skip_element_card(Model& model, Scope& scope, const Card& card, const std::string& name) {
  const auto what = "*ELEMENT, TYPE=" + name;
  bool continues = false;
  Row row;
  for (Rows rows(card); rows.next(row);) {
    if (const auto number = parse_integer(row[0]);
        !continues && number && scope.items.find(*number) < 0) {
      model.deck.sources.refuse_in_mesh(what, card.where);
      scope.items.set(*number, static_cast<int>(model.items.size()));
      model.items.push_back({.type = &element_type(name), .card = &card});
    }
    continues = row.text.ends_with(',') && row.size() > 7;
  }
}

void read_element_card(Model& model, Scope& scope, const Card& card) {
  const auto name = name_of(model.required(card, "TYPE"));
  const auto& type = element_type(name);
  if (type.family == Family::unsupported) return skip_element_card(model, scope, card, name);
  model.note(type.note);
  const auto count = static_cast<std::size_t>(type.nodes);
  const auto most = count + (type.family == Family::beam ? 1 : 0);
  std::array<int, 20> nodes{};
  Row row;
  for (Rows rows(card); rows.next(row);) {
    const auto start = row.text;
    const auto number = model.integer(row[0]);
    std::size_t found = 0;
    for (std::size_t first = 1;; first = 0) {
      for (auto i = first; i < row.size(); ++i) {
        // CalculiX reads only as many nodes as it needs.
        if (found >= count && !model.is_abaqus && first == 1) break;
        if (found == most)
          model.fail(start,
                     "element {} does not have the {} nodes of a {}. Correct it or its TYPE.",
                     number, count, name);
        // An element of the assembly names the nodes of instances.
        if ((nodes[found++] = !model.is_abaqus || row[i].find('.') == std::string_view::npos
                                  ? scope.nodes.find(model.integer(row[i]))
                                  : model.node_named(scope, row[i])) < 0)
          model.fail(row[i], "element {} has the node {}, which is not defined. Add it to *NODE.",
                     number, row[i]);
      }
      if (found >= count) break;
      if (!rows.next(row))
        model.fail(start, "element {} has {} nodes, but a {} has {}. Correct it or its TYPE.",
                   number, found, name, count);
    }
    if (scope.items.find(number) >= 0)
      model.fail(start, "element {} is defined twice. Give one another number.", number);
    scope.items.set(number, static_cast<int>(model.items.size()));
    Item item{.type = &type, .card = &card};
    if (type.is_meshed()) {
      if (type.topology == Topology::line3) std::swap(nodes[1], nodes[2]);
      item.element =
          model.deck.add_element(type.topology, -1, std::span(nodes).first(count), type.softened);
      if (found > count) item.nodes[0] = nodes[count];
    } else {
      std::copy_n(nodes.begin(), count, item.nodes.begin());
    }
    model.items.push_back(item);
  }
}

std::size_t lines_under(const std::vector<const Card*>& cards) {
  std::size_t lines = 0;
  for (const auto* card : cards)
    for (const auto run : card->data) lines += std::ranges::count(run, '\n');
  return lines;
}

/// Roughly the work of reading some cards again.
std::size_t cost_of_cards(const std::vector<const Card*>& cards) {
  std::size_t cost = 0;
  for (const auto* card : cards) {
    cost += 20;
    for (const auto run : card->data) cost += run.size() / 16;
  }
  return cost;
}

}  // namespace

void find_scopes(Model& model) {
  std::map<std::string, std::vector<const Card*>> parts;
  std::map<std::string, bool> is_placed;
  Scope top;
  auto* open = &top.cards;
  for (const auto& card : model.cards) {
    if (card.step >= 0) continue;
    if (is_among(card.keyword, "PART INSTANCE") && open != &top.cards)
      model.fail(card.where, "starts within a part or an instance. End that one first.");
    if (card.keyword == "PART") {
      open = &parts[name_of(model.required(card, "NAME"))];
    } else if (card.keyword == "INSTANCE") {
      const auto name = name_of(model.required(card, "NAME"));
      const auto& part = model.entry_named(parts, top, model.required(card, "PART"), "part");
      const int index = static_cast<int>(model.scopes.size());
      if (!model.instances.emplace(name, index).second)
        model.fail(card.where, "the instance '{}' is defined twice. Rename one.", name);
      model.spend(cost_of_cards(part.second), card.where);
      is_placed[part.first] = true;
      model.deck.instances.push_back(name);
      model.scopes.push_back(
          {name + '.', part.first + '.', index, instance_placement(model, card), part.second});
      open = &model.scopes.back().cards;
    } else if (card.keyword == "ASSEMBLY") {
      model.assembly = card.get("NAME", "ASSEMBLY") + '.';
    } else if (is_among(card.keyword, "ENDPART ENDINSTANCE ENDASSEMBLY")) {
      open = &top.cards;
    } else {
      open->push_back(&card);
      continue;
    }
    card.used = true;
  }
  if (open != &top.cards)
    model.fail(model.cards.back().where,
               "leaves a part or an instance open. Add *END PART or *END INSTANCE.");
  for (const auto& [name, cards] : parts)
    if (!is_placed[name])
      for (const auto* card : cards) card->ignore_all();
  // Decks often define a set within the step that prints it.
  for (const auto& card : model.cards)
    if (card.step >= 0 && is_among(card.keyword, "NSET ELSET SURFACE AMPLITUDE"))
      top.cards.push_back(&card);
  model.scopes.push_back(std::move(top));
}

void read_mesh(Model& model, Scope& scope) {
  if (model.deck.nodes.empty()) {
    model.deck.nodes.reserve(lines_under(scope.take("NODE")));
    model.items.reserve(lines_under(scope.take("ELEMENT")));
    model.deck.expect_elements(model.items.capacity());
  }
  Placement system;
  for (const auto* card : scope.take("SYSTEM NODE")) {
    if (card->keyword == "SYSTEM")
      system = nodal_system(model, *card);
    else
      read_node_card(model, scope, *card, system);
  }
  for (const auto* card : scope.take("ELEMENT")) {
    const int first = static_cast<int>(model.items.size());
    read_element_card(model, scope, *card);
    if (card->has("ELSET")) scope.ranges[card] = {first, static_cast<int>(model.items.size())};
  }
}

}  // namespace fieldcast::decks::abaqus
