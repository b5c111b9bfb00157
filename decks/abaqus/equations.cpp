// *EQUATION and *MPC.

#include "decks/abaqus/model.hpp"

namespace fieldcast::decks::abaqus {
namespace {

/// The nodes of several fields, matched one to one in the order of their numbers. A field with a
/// single node serves every match.
std::vector<std::vector<int>> matched_nodes(Model& model, const Scope& scope,
                                            const std::vector<std::string_view>& fields) {
  std::vector<std::vector<int>> matches;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    auto nodes = model.nodes_named(scope, fields[i]);
    const auto set = model.node_sets.find(scope.prefix + name_of(fields[i]));
    if (set == model.node_sets.end() || !set->second.keeps_order)
      std::ranges::sort(nodes, {}, [&](int node) {
        return std::pair(model.deck.nodes[node].instance, model.deck.nodes[node].number);
      });
    if (i == 0) matches.resize(nodes.size());
    if (nodes.size() != 1 && nodes.size() != matches.size())
      model.fail(fields[i], "the set '{}' has {} nodes, but the first has {}. Make them match.",
                 fields[i], nodes.size(), matches.size());
    model.spend(matches.size(), fields[i]);
    for (std::size_t j = 0; j < matches.size(); ++j) matches[j].push_back(nodes[j % nodes.size()]);
  }
  return matches;
}

void read_equation_card(Model& model, const Scope& scope, const Card& card) {
  Row row;
  for (Rows rows(card); rows.next(row);) {
    const auto start = row.text;
    const auto count = static_cast<std::size_t>(model.integer(row[0]));
    std::vector<std::string_view> names;
    std::vector<std::pair<int, double>> factors;
    bool is_structural = true;
    while (names.size() < count && rows.next(row))
      for (std::size_t i = 0; i < row.size(); i += 3) {
        is_structural = is_structural && model.integer(row[i + 1]) <= 6;
        names.push_back(row[i]);
        factors.emplace_back(is_structural ? model.motion(row[i + 1]) : 0,
                             model.number(row[i + 2], 0));
      }
    if (names.size() != count || count == 0)
      model.fail(start, "announces {} terms, but {} follow. Correct the count.", count,
                 names.size());
    if (!is_structural) {
      model.refuse(card, " on a degree of freedom beyond 6", start);
      continue;
    }
    if (factors[0].second == 0)
      model.fail(names[0], "has a first coefficient of zero. Put another term first.");
    for (const auto& nodes : matched_nodes(model, scope, names)) {
      auto& terms = model.deck.equations.emplace_back();
      for (std::size_t i = 0; i < count; ++i)
        if (const auto [motion, weight] = factors[i]; weight != 0)
          terms.push_back(model.term(nodes[i], motion, model.deck.axes_of(nodes[i]), weight));
    }
  }
}

std::vector<bool> nodes_that_turn(const Model& model) {
  std::vector<bool> turns(model.deck.nodes.size());
  for (const auto& item : model.items)
    if (const auto family = item.type->family;
        family == Family::shell || family == Family::beam || family == Family::rotary_inertia)
      for (const int node : model.nodes_of(item)) turns[node] = true;
  for (const auto& link : model.deck.rigid_links) turns[link.reference] = true;
  for (const auto& link : model.deck.distributing_links) turns[link.reference] = true;
  return turns;
}

void read_mpc_card(Model& model, const Scope& scope, const Card& card,
                   std::vector<std::array<int, 2>>& tied) {
  auto& deck = model.deck;
  const auto rows = rows_of(card);
  for (const auto& row : rows) {
    const auto type = name_of(row[0]);
    if (!is_among(type, "BEAM LINK PIN TIE") || row.size() != 3) {
      // A row that starts with a number continues a refused one.
      if (!parse_integer(type) || &row == rows.data())
        model.refuse(card, " of the type " + type, row.text);
      continue;
    }
    for (const auto& pair : matched_nodes(model, scope, {row[1], row[2]})) {
      const int a = pair[0], b = pair[1];
      if (a == b) continue;
      if (model.deck.rotation_nodes.contains(a) || model.deck.rotation_nodes.contains(b))
        model.refuse(card, " on a ROT NODE", row.text);
      if (type == "BEAM" && model.is_abaqus) {
        deck.rigid_links.push_back({b, {a}});
      } else if (is_among(type, "BEAM LINK")) {
        if (type == "BEAM")
          model.note("*MPC BEAM keeps only the distance between its nodes, as in CalculiX.");
        const Triple line = normalized(model.place(b) - model.place(a));
        if (norm(line) == 0) model.fail(row.text, "links nodes that coincide. Use PIN.");
        deck.equations.push_back({{a, line}, {b, -1 * line}});
      } else {
        for (const auto& axis : global_axes) deck.equations.push_back({{a, axis}, {b, -1 * axis}});
        if (type == "TIE") tied.push_back({a, b});
      }
    }
  }
}

}  // namespace

void read_equations(Model& model) {
  std::vector<std::array<int, 2>> tied;
  for (const auto& scope : model.scopes) {
    for (const auto* card : scope.take("EQUATION")) read_equation_card(model, scope, *card);
    for (const auto* card : scope.take("MPC")) read_mpc_card(model, scope, *card, tied);
  }
  if (tied.empty()) return;
  // With a rotation at only one node, the equation would clamp it.
  const auto turns = nodes_that_turn(model);
  for (const auto& [a, b] : tied)
    if (turns[a] && turns[b])
      for (const auto& axis : global_axes)
        model.deck.equations.push_back({{a, {}, axis}, {b, {}, -1 * axis}});
}

}  // namespace fieldcast::decks::abaqus
