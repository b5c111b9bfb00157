#include <Eigen/LU>
#include <map>

#include "fem/solid/solid.hpp"

namespace fieldcast::fem {
namespace {

/// A node, as one of a cell's.
struct Seat {
  int cell = -1;
  int index = 0;
};

/// The weights of a cell's corners at one of its nodes, such that any linear field is kept. Where
/// the cell is curved, the mean of the node's parents would strain it under a rigid rotation.
Eigen::VectorXd corner_weights(const Cell& cell, int index, const ShapeValues& linear,
                               const Mesh& mesh) {
  Point bulge = mesh.points[cell.nodes[index]];
  Eigen::Matrix3d jacobian = Eigen::Matrix3d::Zero();
  for (int a = 0; a < cell.element.corner_count; ++a) {
    bulge -= linear.values[a] * mesh.points[cell.nodes[a]];
    jacobian += mesh.points[cell.nodes[a]] * linear.gradients.col(a).transpose();
  }
  const Point unit_bulge = jacobian.inverse() * bulge;
  if (const double size = unit_bulge.norm(); size < 1e-7 || !(size < 20)) return linear.values;
  return linear.values + linear.gradients.transpose().lazyProduct(unit_bulge);
}

/// Whether nearly every corner lies on the surface.
bool is_thin(const Mesh& mesh, const std::vector<Seat>& seats) {
  std::vector<bool> outside(seats.size());
  for (const int node : mesh.surface.all_nodes()) outside[node] = true;
  int corners = 0;
  int inner = 0;
  for (std::size_t node = 0; node < seats.size(); ++node) {
    if (seats[node].index >= mesh.cells[seats[node].cell].element.corner_count) continue;
    ++corners;
    inner += outside[node] ? 0 : 1;
  }
  return inner < 0.25 * corners;
}

}  // namespace

CoarseSpace coarse_space_of(const Solid& solid) {
  const auto& mesh = solid.mesh;
  const auto& unknowns = solid.unknowns;
  std::vector<Seat> seats(mesh.points.size());
  std::map<const Element*, std::vector<ShapeValues>> linear;
  for (int c = 0; c < mesh.cells.size(); ++c) {
    const Cell cell = mesh.cells[c];
    for (int a = 0; a < cell.element.size(); ++a) seats[cell.nodes[a]] = {c, a};
    if (auto& shapes = linear[&cell.element]; shapes.empty())
      for (const auto& node : cell.element.nodes)
        shapes.push_back(Element::of(cell.element.shape, 1).at(node));
  }

  CoarseSpace space{.cells = triples_of_cells(solid, true), .thin = is_thin(mesh, seats)};
  std::vector<int> coarse_of(unknowns.triples(), -1);
  for (int triple = 0; triple < unknowns.triples(); ++triple) {
    const int node = unknowns.node_of(triple);
    if (node >= 0 && seats[node].index >= mesh.cells[seats[node].cell].element.corner_count)
      continue;
    coarse_of[triple] = space.size();
    space.nodes.push_back(triple);
  }
  for (int& triple : space.cells.items) triple = coarse_of[triple];

  const auto& to_nodes = unknowns.to_nodes();
  RowBuilder row(space.size());
  for (int triple = 0; triple < unknowns.triples(); ++triple) {
    const int node = unknowns.node_of(triple);
    if (coarse_of[triple] >= 0) {
      row.add(coarse_of[triple], Block::Identity());
      space.parents.items.push_back(coarse_of[triple]);
    } else {
      const auto [c, index] = seats[node];
      const Cell cell = mesh.cells[c];
      const Block& free = to_nodes.blocks[to_nodes.pattern.starts[node]];
      const auto weights = corner_weights(cell, index, linear[&cell.element][index], mesh);
      for (int a = 0; a < weights.size(); ++a)
        if (std::abs(weights[a]) > 1e-9)
          to_nodes.for_each(cell.nodes[a], [&](int corner, const Block& block) {
            row.add(coarse_of[corner], weights[a] * free * block);
          });
      for (const int a : cell.element.parents[index])
        for (const int corner : to_nodes.pattern[cell.nodes[a]])
          space.parents.items.push_back(coarse_of[corner]);
    }
    row.end_row(space.prolongation);
    space.parents.end_list();
  }

  const Vectors motions = solid.rigid_motions();
  space.rigid_motions.resize(3 * space.size(), 6);
  for (int i = 0; i < space.size(); ++i)
    space.rigid_motions.middleRows<3>(3 * i) = motions.middleRows<3>(3 * space.nodes[i]);
  return space;
}

}  // namespace fieldcast::fem
