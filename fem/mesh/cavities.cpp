#include "fem/mesh/cavities.hpp"

#include <algorithm>
#include <map>

#include "fem/mesh/disjoint_sets.hpp"

namespace fieldcast::fem {
namespace {

/// For each node, a number for the sealed cavity whose wall it lies on, or -1. Empty if the surface
/// is all of one piece.
std::vector<int> cavities_of_nodes(const Mesh& mesh) {
  DisjointSets shells(mesh.node_count());
  for (int f = 0; f < mesh.surface.size(); ++f)
    for (const int node : mesh.surface[f].corners()) shells.join(node, mesh.surface[f].nodes[0]);
  std::map<int, Cells> walls;
  for (int f = 0; f < mesh.surface.size(); ++f)
    walls[shells.root(mesh.surface[f].nodes[0])].add(mesh.surface[f]);
  if (walls.size() == 1) return {};
  std::vector<int> cavities(mesh.points.size(), -1);
  for (const auto& [shell, wall] : walls)
    if (enclosed_volume(wall, mesh.points) < 0)
      for (const int node : wall.all_nodes()) cavities[node] = shell;
  return cavities;
}

/// Whether the region contains a straight path from the cavity's wall to the outer surface.
bool reaches_outside(std::span<const Point> wall, std::span<const Point> outside,
                     const std::function<bool(const Point&)>& in_region) {
  constexpr std::size_t most_starts = 16;
  constexpr int steps = 32;
  for (std::size_t i = 0; i < wall.size(); i += wall.size() / most_starts + 1) {
    const Point& from = wall[i];
    const Point to = std::ranges::min(
        outside, {}, [&](const Point& point) { return (point - from).squaredNorm(); });
    int step = 1;
    while (step < steps && in_region(from + (to - from) * step / steps)) ++step;
    if (step == steps) return true;
  }
  return false;
}

}  // namespace

Cells without_passed_cavities(Cells faces, const Mesh& mesh,
                              const std::function<bool(const Point&)>& in_region) {
  const auto cavity_of = cavities_of_nodes(mesh);
  if (cavity_of.empty()) return faces;
  std::map<int, std::vector<Point>> walls;
  std::vector<Point> outside;
  const auto places = spread_over(faces, mesh.points, faces.size());
  for (int f = 0; f < faces.size(); ++f) {
    const int cavity = cavity_of[faces[f].nodes[0]];
    (cavity < 0 ? outside : walls[cavity]).push_back(places[f]);
  }
  if (outside.empty()) return faces;
  std::erase_if(
      walls, [&](const auto& wall) { return !reaches_outside(wall.second, outside, in_region); });
  Cells rest;
  for (int f = 0; f < faces.size(); ++f)
    if (!walls.contains(cavity_of[faces[f].nodes[0]])) rest.add(faces[f]);
  return rest;
}

}  // namespace fieldcast::fem
