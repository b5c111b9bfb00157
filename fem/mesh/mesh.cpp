#include "fem/mesh/mesh.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/bytes.hpp"
#include "core/digest.hpp"
#include "fem/mesh/cell_values.hpp"

namespace fieldcast::fem {

void Cells::mirror(int i) {
  const auto cell = (*this)[i];
  const std::vector before(cell.nodes.begin(), cell.nodes.end());
  for (int a = 0; a < cell.element.size(); ++a)
    nodes_[starts_[i] + a] = before[cell.element.mirrored[a]];
}

Point centre_of(const Cell& cell, std::span<const Point> points) {
  Point sum = Point::Zero();
  for (const int corner : cell.corners()) sum += points[corner];
  return sum / cell.element.corner_count;
}

Point interpolate(const Cell& cell, const Eigen::Ref<const Eigen::VectorXd>& shapes,
                  std::span<const Point> points) {
  Point sum = Point::Zero();
  for (int a = 0; a < cell.element.size(); ++a) sum += shapes[a] * points[cell.nodes[a]];
  return sum;
}

double measure_of(const Cells& cells, std::span<const Point> points) {
  CellValues values;
  double sum = 0;
  for (int c = 0; c < cells.size(); ++c) {
    values.map(cells[c], points);
    sum += values.weights().sum();
  }
  return sum;
}

double mean_cell_size(const Mesh& mesh) {
  // By the divergence theorem, which needs only the surface.
  double volume = 0;
  CellValues face;
  for (int f = 0; f < mesh.surface.size(); ++f) {
    face.map(mesh.surface[f], mesh.points);
    for (int q = 0; q < face.size(); ++q)
      volume += face.weight(q) * face.normal(q).dot(face.position(q) - mesh.points[0]) / 3;
  }
  return std::cbrt(volume / mesh.cells.size());
}

std::string digest_of(const Mesh& mesh) {
  auto parts = digest(bytes_of(mesh.points)) + digest(bytes_of(mesh.cells.all_nodes()));
  for (const auto& group : mesh.groups) parts += group.name + digest(bytes_of(group.nodes));
  return digest(parts);
}

std::string to_text(const Point& point) {
  const Point tidy = (point.array().abs() < 1e-12 * point.norm()).select(0, point);
  return fmt::format("({:.5g}, {:.5g}, {:.5g})", tidy.x(), tidy.y(), tidy.z());
}

std::vector<int> distinct(std::vector<int> nodes) {
  std::sort(nodes.begin(), nodes.end());
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

}  // namespace fieldcast::fem
