#include "fem/heat/extrusion.hpp"

#include <algorithm>
#include <cstdint>
#include <unordered_map>

namespace fieldcast::fem::heat {
namespace {

/// The distinct values of one coordinate, and which of them each node has.
struct Levels {
  std::vector<double> values;
  std::vector<int> of_node;
};

Levels levels_along(const Mesh& mesh, int axis) {
  std::vector<std::pair<double, int>> sorted(mesh.points.size());
  for (int node = 0; node < mesh.node_count(); ++node)
    sorted[node] = {mesh.points[node][axis], node};
  std::ranges::sort(sorted, {}, &std::pair<double, int>::first);
  const double rounding = 1e-8 * (sorted.back().first - sorted.front().first);
  Levels levels{{}, std::vector<int>(sorted.size())};
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (i == 0 || sorted[i].first - sorted[i - 1].first > rounding)
      levels.values.push_back(sorted[i].first);
    levels.of_node[sorted[i].second] = static_cast<int>(levels.values.size()) - 1;
  }
  return levels;
}

std::optional<Extrusion> extrusion_along(const std::array<Levels, 3>& levels, int axis) {
  Extrusion result{axis, levels[axis].values, levels[axis].of_node};
  const auto nodes = result.position.size();
  if (nodes % result.planes.size() != 0) return std::nullopt;
  std::unordered_map<std::int64_t, int> columns;
  std::vector<bool> taken(nodes);
  for (std::size_t node = 0; node < nodes; ++node) {
    const std::int64_t key =
        levels[(axis + 1) % 3].of_node[node] * nodes + levels[(axis + 2) % 3].of_node[node];
    const int column = columns.try_emplace(key, columns.size()).first->second;
    if (column >= result.column_count()) return std::nullopt;
    const int position = result.position[node] += column * result.plane_count();
    if (taken[position]) return std::nullopt;
    taken[position] = true;
  }
  return result;
}

}  // namespace

std::optional<Extrusion> find_extrusion(const Mesh& mesh, std::optional<int> axis) {
  const std::array levels{levels_along(mesh, 0), levels_along(mesh, 1), levels_along(mesh, 2)};
  if (axis) return extrusion_along(levels, *axis);
  std::optional<Extrusion> best;
  for (int candidate = 0; candidate < 3; ++candidate)
    if (auto found = extrusion_along(levels, candidate))
      if (!best || found->plane_count() > best->plane_count()) best = std::move(found);
  return best;
}

}  // namespace fieldcast::fem::heat
