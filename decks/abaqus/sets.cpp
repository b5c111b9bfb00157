// Node sets, element sets and surfaces.

#include "decks/abaqus/model.hpp"

namespace fieldcast::decks::abaqus {
namespace {

/// A range may have gaps, and may be far longer than the mesh.
void generate_members(Model& model, const Row& row, const Numbering& numbering,
                      std::vector<int>& members) {
  const auto first = model.integer(row[0]);
  const auto last = row[1].empty() ? first : model.integer(row[1]);
  const auto step = row[2].empty() ? 1 : model.integer(row[2]);
  if (last < first || step == 0)
    model.fail(row.text, "is no range. Give the first number, the last, and a positive step.");
  const auto& all = numbering.numbers();
  const auto count = static_cast<std::size_t>((last - first) / step) + 1;
  model.spend(std::min(count, all.size()), row.text);
  if (count > all.size()) {
    for (const auto number : all)
      if (number >= first && number <= last && (number - first) % step == 0)
        members.push_back(numbering.find(number));
    return;
  }
  for (std::size_t i = 0; i < count; ++i)
    if (const int index = numbering.find(first + static_cast<std::int64_t>(i) * step); index >= 0)
      members.push_back(index);
}

void read_set_card(Model& model, const Scope& scope, const Card& card) {
  const bool of_nodes = card.keyword == "NSET";
  auto& sets = of_nodes ? model.node_sets : model.item_sets;
  auto& set = sets[scope.prefix + name_of(model.required(card, card.keyword))];
  auto& members = set.indices;
  if (card.has("UNSORTED")) set.keeps_order = true;
  card.ignore({"INTERNAL"});
  const auto* instance = card.find("INSTANCE");
  const auto& owner =
      instance ? model.scopes[model.entry_named(model.instances, scope, instance->value, "instance")
                                  .second]
               : scope;
  if (const auto* elements = of_nodes ? card.find("ELSET") : nullptr)
    for (const int item : model.items_named(owner, elements->value))
      for (const int node : model.nodes_of(model.items[item])) members.push_back(node);

  const auto& numbering = of_nodes ? owner.nodes : owner.items;
  const bool generates = card.has("GENERATE");
  Row row;
  for (Rows rows(card); rows.next(row);) {
    if (generates) {
      generate_members(model, row, numbering, members);
      continue;
    }
    for (const auto field : row.fields) {
      if (const auto number = parse_integer(field)) {
        if (const int index = numbering.find(*number); index >= 0)
          members.push_back(index);
        else
          model.note("Some sets list nodes or elements that are not defined. Those are left out.");
      } else if (!field.empty()) {
        const auto more =
            of_nodes ? model.nodes_named(owner, field) : model.items_named(owner, field);
        members.insert(members.end(), more.begin(), more.end());
      }
    }
  }
}

/// The faces of some solids that no other solid of the model shares.
void add_free_faces(Model& model, const std::vector<int>& solids, Surface& surface,
                    std::string_view where) {
  if (solids.empty()) return;
  model.spend(6 * model.items.size(), where);
  const auto for_faces = [&](int item, const auto& visit) {
    const auto count = static_cast<int>(faces_of(model.items[item].type->topology).size());
    for (int face = 0; face < count; ++face) {
      auto corners = model.corners({item, face});
      std::ranges::sort(corners);
      visit(corners, Side{item, face});
    }
  };
  std::vector<Face> all;
  for (int item = 0; item < static_cast<int>(model.items.size()); ++item)
    if (model.items[item].type->family == Family::solid)
      for_faces(item, [&](const Face& corners, Side) { all.push_back(corners); });
  std::ranges::sort(all);
  for (const int item : solids)
    for_faces(item, [&](const Face& corners, Side side) {
      if (std::ranges::upper_bound(all, corners) - std::ranges::lower_bound(all, corners) == 1)
        surface.sides.push_back(side);
    });
}

/// Its nodes are weighted as a uniform load along it would be shared.
void add_shell_edge(const Model& model, const Item& item, int edge, Surface& surface) {
  const auto nodes = model.nodes_of(item);
  const int corners = corner_count(item.type->topology);
  const int a = nodes[edge], b = nodes[(edge + 1) % corners];
  const double length = norm(model.place(b) - model.place(a));
  const bool is_quadratic = item.type->nodes > corners;
  for (const int end : {a, b}) surface.nodes[end] += length / (is_quadratic ? 6 : 2);
  if (is_quadratic) surface.nodes[nodes[corners + edge]] += 2 * length / 3;
}

void add_element_row(Model& model, const Scope& scope, const Card& card, const Row& row,
                     Surface& surface) {
  const auto label = name_of(row[1]);
  const int digit = label.size() == 2 ? label[1] - '1' : -1;
  const int face = label.starts_with('S') ? digit : -1;
  // CalculiX numbers a shell's edges as the faces of the solid that it expands it into.
  const int edge = label.starts_with('E') ? digit : face - 2;
  std::vector<int> solids;
  for (const int index : model.items_named(scope, row[0])) {
    const auto& item = model.items[index];
    const bool is_solid = item.type->family == Family::solid;
    const bool is_shell = item.type->family == Family::shell;
    if (is_solid && label.empty())
      solids.push_back(index);
    else if (is_solid && face >= 0 && face < std::ssize(faces_of(item.type->topology)))
      surface.sides.push_back({index, face});
    else if (is_solid)
      model.fail(row.text, "names the face '{}', which its element lacks. Correct it.", label);
    else if (is_shell && is_among(label, "SNEG S1"))
      surface.sides.push_back({index, Side::negative});
    else if (is_shell && (label.empty() || is_among(label, "SPOS S2")))
      surface.sides.push_back({index, Side::positive});
    else if (is_shell && edge >= 0 && edge < corner_count(item.type->topology))
      add_shell_edge(model, item, edge, surface);
    else if (item.type->family != Family::unsupported)
      model.refuse(card, fmt::format(" with the face '{}' of a line or shell", label), row.text);
  }
  add_free_faces(model, solids, surface, row.text);
}

}  // namespace

void read_sets(Model& model, const Scope& scope) {
  auto cards = scope.take("NODE ELEMENT NSET ELSET");
  // Abaqus copies a set as it stands, but CalculiX reads the whole mesh before any set.
  if (!model.is_abaqus)
    std::stable_partition(cards.begin(), cards.end(),
                          [](const Card* card) { return is_among(card->keyword, "NODE ELEMENT"); });
  for (const auto* card : cards) {
    if (const auto listed = scope.listed.find(card); listed != scope.listed.end()) {
      auto& members = model.node_sets[scope.prefix + card->get("NSET")].indices;
      members.insert(members.end(), listed->second.begin(), listed->second.end());
    } else if (const auto range = scope.ranges.find(card); range != scope.ranges.end()) {
      auto& members = model.item_sets[scope.prefix + card->get("ELSET")].indices;
      for (int item = range->second[0]; item < range->second[1]; ++item) members.push_back(item);
    } else if (is_among(card->keyword, "NSET ELSET")) {
      read_set_card(model, scope, *card);
    }
  }
}

void read_surfaces(Model& model, const Scope& scope) {
  for (const auto* card : scope.take("SURFACE")) {
    auto& surface = model.surfaces[scope.prefix + name_of(model.required(*card, "NAME"))];
    card->ignore({"INTERNAL", "TRIM"});
    model.allow(*card, "TYPE", "ELEMENT NODE");
    const auto type = card->get("TYPE", "ELEMENT");
    if (const auto* combine = card->find("COMBINE")) {
      model.refuse(*card, ", COMBINE", combine->text);
      continue;
    }
    Row row;
    for (Rows rows(*card); rows.next(row);) {
      if (type == "ELEMENT") add_element_row(model, scope, *card, row, surface);
      if (type != "NODE") continue;
      for (const int node : model.nodes_named(scope, row[0]))
        surface.nodes[node] = model.number(row[1], 1);
    }
    auto& sides = surface.sides;
    model.spend(sides.size(), card->where);
    std::sort(sides.begin(), sides.end());
    sides.erase(std::unique(sides.begin(), sides.end()), sides.end());
  }
}

void publish_sets(Model& model) {
  auto& sets = model.deck.sets;
  for (auto& [name, members] : model.node_sets) sets[name].nodes = members.tidy();
  for (auto& [name, members] : model.item_sets) {
    auto& set = sets[name];
    for (const int item : members.tidy())
      if (const int element = model.items[item].element; element >= 0)
        set.elements.push_back(element);
    // A set of springs or masses is known by their nodes.
    if (!set.elements.empty() || !set.nodes.empty()) continue;
    Members nodes;
    for (const int item : members.tidy())
      for (const int node : model.nodes_of(model.items[item])) nodes.indices.push_back(node);
    set.nodes = nodes.tidy();
  }
  for (const auto& [name, surface] : model.surfaces) {
    Set own;
    own.faces.reserve(surface.sides.size());
    own.nodes.reserve(surface.nodes.size());
    for (const auto& side : surface.sides) own.faces.push_back(model.corners(side));
    for (const auto& weighted : surface.nodes) own.nodes.push_back(weighted.first);
    const auto [shared, is_new] = sets.try_emplace(name, own);
    if (is_new) continue;
    // A tie needs the surface alone, without the set that has the same name.
    shared->second.faces = own.faces;
    if (shared->second.nodes.empty()) shared->second.nodes = own.nodes;
    sets["SURFACE " + name] = std::move(own);
  }
}

}  // namespace fieldcast::decks::abaqus
