#include "fem/solid/shell_patches.hpp"

#include <algorithm>

#include "fem/mesh/disjoint_sets.hpp"

namespace fieldcast::fem {
namespace {

/// Gives the nodes of each thing that may act along a line, its directions, and whether it holds.
void for_each_action(const Solid& solid, const auto& visit) {
  constexpr std::bitset<6> all(0b111111);
  const Mesh& mesh = solid.mesh;
  for (int i = 0; const auto& support : solid.structure.supports)
    visit(support.where.nodes(mesh, solid.inputs), solid.unknowns.directions_of(i++), true);
  const auto along = [&](const Cells& cells) {
    if (!cells.empty() && cells[0].element.dimension == 1) visit(cells.all_nodes(), all, false);
  };
  for (const auto& load : solid.structure.loads) along(load.cells(mesh, solid.inputs));
  for (const auto& term : solid.structure.surface_terms) along(term.cells(mesh, solid.inputs));
  for (const auto& joint : solid.unknowns.joints())
    for (const auto* cells : {&joint.cells, &joint.other_cells}) along(*cells);

  std::vector<int> nodes;
  for (int c = mesh.first_line(); c < mesh.cells.size(); ++c)
    std::ranges::copy(mesh.cells[c].nodes, std::back_inserter(nodes));
  visit(nodes, all, false);
  nodes = mesh.surface.all_nodes();
  for (int node = 0; node < mesh.node_count(); ++node)
    if (solid.unknowns.is_coupled(node) && !solid.unknowns.fixed(node).all()) nodes.push_back(node);
  visit(nodes, all, true);
}

bool is_smooth(const ShellEdge& edge, const Solid& solid) {
  if (edge.size() != 2 ||
      solid.layout().set_of(edge[0].cell) != solid.layout().set_of(edge[1].cell))
    return false;
  const auto& directors = solid.layout().directors();
  return edge[0].nodes(solid.mesh)[0] == edge[1].nodes(solid.mesh)[1] &&
         directors.of(edge[0].cell)[edge[0].local.from] ==
             directors.of(edge[1].cell)[edge[1].local.to] &&
         directors.of(edge[0].cell)[edge[0].local.to] ==
             directors.of(edge[1].cell)[edge[1].local.from];
}

}  // namespace

ShellPatches::ShellPatches(const Solid& solid) : first_(solid.mesh.solid_count) {
  const Mesh& mesh = solid.mesh;
  std::vector<Border> edges;
  for (auto& edge : shell_edges(mesh)) edges.push_back({std::move(edge)});
  std::vector<bool> creased(edges.size());
  for_each_action(solid, [&](const std::vector<int>& nodes, std::bitset<6> directions, bool holds) {
    std::vector<bool> marked(mesh.points.size());
    for (const int node : nodes) marked[node] = true;
    const auto all_marked = [&](const auto& some) {
      return std::ranges::all_of(some, [&](int node) { return marked[node]; });
    };
    for (std::size_t e = 0; e < edges.size() && !nodes.empty(); ++e) {
      auto& [sides, acted_on, supported] = edges[e];
      if (!all_marked(sides[0].nodes(mesh))) continue;
      acted_on |= directions;
      // What covers whole cells, as a support of plane stress does, makes no line.
      if (std::ranges::all_of(
              sides, [&](const auto& side) { return all_marked(mesh.cells[side.cell].nodes); }))
        continue;
      creased[e] = true;
      supported = supported || holds;
    }
  });

  for (int c = first_; c < mesh.first_line(); ++c) {
    vertices_.items.resize(vertices_.items.size() + mesh.cells[c].nodes.size());
    vertices_.end_list();
  }
  DisjointSets same(static_cast<int>(vertices_.items.size()));
  for (std::size_t e = 0; e < edges.size(); ++e) {
    if (creased[e] || !is_smooth(edges[e].sides, solid)) {
      borders_.push_back(std::move(edges[e]));
      continue;
    }
    const EdgeSide& a = edges[e].sides[0];
    const EdgeSide& b = edges[e].sides[1];
    const auto join = [&](int own, int other) {
      same.join(vertices_.starts[a.cell - first_] + own, vertices_.starts[b.cell - first_] + other);
    };
    join(a.local.from, b.local.to);
    join(a.local.to, b.local.from);
    if (a.local.middle >= 0) join(a.local.middle, b.local.middle);
  }
  vertices_.items = same.labels();
  for (const int vertex : vertices_.items) {
    sharers_.resize(std::max(vertex + 1, vertex_count()));
    ++sharers_[vertex];
  }
}

const ShellPatches& patches_of(const Solid& solid) {
  if (!solid.shell_patches) solid.shell_patches = std::make_shared<const ShellPatches>(solid);
  return *solid.shell_patches;
}

}  // namespace fieldcast::fem
