#include "fem/heat/facets.hpp"

#include <Eigen/Geometry>
#include <optional>

namespace fieldcast::fem::heat {
namespace {

/// Gmsh divides a circle into at least seven facets, so a sharper angle is a real edge.
bool meet_smoothly(const Point& normal, const Point& other) { return normal.dot(other) > 0.6; }

Point facet_normal(const Cell& face, std::span<const Point> points) {
  const auto corner = [&](int a) { return points[face.nodes[a]]; };
  return (corner(face.element.corner_count == 4 ? 3 : 1) - corner(0))
      .cross(corner(2) - corner(1))
      .normalized();
}

/// For each node, the normals of the faces of which it is a corner, times their angles there.
std::vector<std::vector<Point>> corner_normals(const Cells& surface,
                                               std::span<const Point> points) {
  std::vector<std::vector<Point>> normals(points.size());
  for (int f = 0; f < surface.size(); ++f) {
    const Cell face = surface[f];
    for (int a = 0; a < face.element.corner_count; ++a) {
      std::vector<Point> sides;
      for (const auto& ends : face.element.parents)
        if (ends.size() == 2 && (ends[0] == a || ends[1] == a))
          sides.emplace_back(points[face.nodes[ends[0] + ends[1] - a]] - points[face.nodes[a]]);
      const double angle = std::atan2(sides[0].cross(sides[1]).norm(), sides[0].dot(sides[1]));
      normals[face.nodes[a]].emplace_back(angle * facet_normal(face, points));
    }
  }
  return normals;
}

}  // namespace

void round_facets(const Cells& surface, std::span<Point> points) {
  const auto around = corner_normals(surface, points);
  std::vector<std::optional<Point>> first_normal(points.size());
  std::vector<Point> shifts(points.size(), Point::Zero());
  for (int f = 0; f < surface.size(); ++f) {
    const Cell face = surface[f];
    const Point normal = facet_normal(face, points);
    const auto normal_at = [&](int node) {
      Point sum = Point::Zero();
      for (const Point& other : around[node])
        if (meet_smoothly(normal, other.normalized())) sum += other;
      return sum.normalized();
    };
    Point of_edges = Point::Zero();
    for (int a = face.element.corner_count; a < face.element.size(); ++a) {
      const auto& ends = face.element.parents[a];
      if (ends.size() != 2) continue;
      const int from = face.nodes[ends[0]];
      const int to = face.nodes[ends[1]];
      // An arc rises above its chord by an eighth of that times the angle through which it turns.
      const Point shift = (normal_at(to) - normal_at(from)).dot(points[to] - points[from]) / 8 *
                          (normal_at(to) + normal_at(from)).normalized();
      of_edges += shift;
      auto& first = first_normal[face.nodes[a]];
      shifts[face.nodes[a]] += shift;
      if (first && meet_smoothly(*first, normal)) shifts[face.nodes[a]] /= 2;
      first = normal;
    }
    for (int a = face.element.corner_count; a < face.element.size(); ++a)
      if (face.element.parents[a].size() == 4) shifts[face.nodes[a]] = of_edges / 2;
  }
  for (std::size_t node = 0; node < points.size(); ++node) points[node] += shifts[node];
}

}  // namespace fieldcast::fem::heat
