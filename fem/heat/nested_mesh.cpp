#include "fem/heat/nested_mesh.hpp"

#include <Eigen/Geometry>

#include "fem/heat/facets.hpp"
#include "fem/mesh/build.hpp"

namespace fieldcast::fem::heat {
namespace {

Tessellation made_quadratic(const Tessellation& linear) {
  Tessellation quadratic{.points = linear.points};
  NodeMaker maker(quadratic.points);
  std::vector<int> corners;
  for (const auto& entity : linear.entities) {
    Cells cells;
    for (int i = 0; i < entity.cells.size(); ++i) {
      const Cell cell = entity.cells[i];
      const auto& element = Element::of(cell.element.shape, 2);
      corners.assign(cell.nodes.begin(), cell.nodes.end());
      maker.add(cells, element, corners, [&](int a) {
        Point sum = Point::Zero();
        for (const int parent : element.parents[a]) sum += linear.points[cell.nodes[parent]];
        return Point(sum / std::ssize(element.parents[a]));
      });
    }
    quadratic.entities.push_back({.dimension = entity.dimension, .cells = std::move(cells)});
  }
  return quadratic;
}

/// The entities are the cells, the surface, and the boundary of each group. The children of a cell
/// follow one another.
Tessellation nested_cells(const Mesh& mesh) {
  Tessellation coarse{mesh.points, {{3, 0, {}, mesh.cells}, {2, 0, {}, mesh.surface}}};
  for (const auto& group : mesh.groups) coarse.entities.push_back({2, 0, {}, group.boundary});
  auto fine = mesh.order == 1 ? made_quadratic(coarse) : subdivide(coarse);
  if (mesh.order == 1) round_facets(fine.entities[1].cells, fine.points);
  unfold(fine);
  return fine;
}

/// Renumbers cells, and drops those with a node that belongs to no solid cell.
Cells in_new_numbers(const Cells& cells, std::span<const int> number) {
  Cells result;
  std::vector<int> nodes;
  for (int i = 0; i < cells.size(); ++i) {
    nodes.clear();
    for (const int node : cells[i].nodes) nodes.push_back(number[node]);
    if (std::ranges::min(nodes) >= 0) result.add({cells[i].element, nodes});
  }
  return result;
}

}  // namespace

NestedMesh::NestedMesh(std::shared_ptr<const Mesh> coarse) : coarse_(std::move(coarse)) {
  const auto tessellation = nested_cells(*coarse_);
  const auto& points = tessellation.points;
  const auto& entities = tessellation.entities;
  Mesh mesh{.order = 2, .part_count = coarse_->part_count};
  std::vector<int> number(points.size(), -1);
  for (int c = 0; c < coarse_->cells.size(); ++c)
    add_children(c, entities[0].cells, points, number, mesh);
  mesh.surface = in_new_numbers(entities[1].cells, number);
  mesh.coarser = coarse_;
  for (int f = 0; f < mesh.surface.size(); ++f)
    mesh.coarser_faces.push_back(f / (mesh.surface.size() / coarse_->surface.size()));

  const int children = mesh.cells.size() / coarse_->cells.size();
  for (const auto& given : coarse_->groups) {
    Group group{given.name, given.dimension};
    group.boundary = in_new_numbers(entities[2 + mesh.groups.size()].cells, number);
    auto nodes = group.boundary.all_nodes();
    for (const int c : given.cells) {
      for (int child = 0; child < children; ++child) group.cells.push_back(c * children + child);
      std::ranges::copy(nodes_in(c), std::back_inserter(nodes));
    }
    group.nodes = distinct(std::move(nodes));
    mesh.add_group(std::move(group));
  }
  mesh.solid_count = mesh.cells.size();
  fine_ = std::make_shared<const Mesh>(std::move(mesh));
}

void NestedMesh::add_children(int coarse_cell, const Cells& children, std::span<const Point> points,
                              std::vector<int>& number, Mesh& mesh) {
  const Cell parent = coarse_->cells[coarse_cell];
  const int count = children.size() / coarse_->cells.size();
  std::vector<int> within;
  for (int i = coarse_cell * count; i < (coarse_cell + 1) * count; ++i) {
    const Cell child = children[i];
    std::array<Point, 8> corners;  // In the parent's unit cell.
    for (int a = 0; a < child.element.corner_count; ++a)
      corners[a] =
          parent.element
              .nodes[std::ranges::find(parent.nodes, child.nodes[a]) - parent.nodes.begin()];
    for (int a = 0; a < child.element.size(); ++a) {
      int& node = number[child.nodes[a]];
      if (node < 0) {
        node = mesh.node_count();
        mesh.points.push_back(points[child.nodes[a]]);
        Point sum = Point::Zero();
        for (const int corner : child.element.parents[a]) sum += corners[corner];
        origins_.push_back(
            {coarse_cell, shapes_at(parent.element, sum / std::ssize(child.element.parents[a]))});
      }
      within.push_back(node);
    }
    mesh.cells.add({child.element, std::span(within).last(child.nodes.size())});
    mesh.part_of_cell.push_back(coarse_->part_of_cell[coarse_cell]);
    if (child.element.shape == Shape::tetrahedron &&
        (corners[1] - corners[0]).cross(corners[2] - corners[0]).dot(corners[3] - corners[0]) < 0)
      mesh.cells.mirror(i);
  }
  std::ranges::copy(distinct(std::move(within)), std::back_inserter(nodes_in_));
  starts_.push_back(nodes_in_.size());
}

/// Caches the shape functions. All new nodes have reference coordinates that are multiples of 1/4.
const Eigen::VectorXd* NestedMesh::shapes_at(const Element& element, const Point& unit) {
  const auto [entry, is_new] =
      shapes_.try_emplace({element.shape, static_cast<int>(unit.dot(Point(4, 20, 100)))});
  if (is_new) entry->second = element.at(unit).values;
  return &entry->second;
}

std::span<const int> NestedMesh::nodes_in(int coarse_cell) const {
  return {&nodes_in_[starts_[coarse_cell]], starts_[coarse_cell + 1] - starts_[coarse_cell]};
}

std::vector<double> NestedMesh::prolong(std::span<const double> coarse) const {
  std::vector<double> fine(origins_.size());
  for (std::size_t node = 0; node < fine.size(); ++node) {
    const auto nodes = coarse_->cells[origins_[node].cell].nodes;
    const double* shapes = origins_[node].shapes->data();
    for (const int from : nodes) fine[node] += *shapes++ * coarse[from];
  }
  return fine;
}

}  // namespace fieldcast::fem::heat
