#include <Eigen/LU>
#include <map>

#include "fem/solid/solid.hpp"

namespace fieldcast::fem {
namespace {

/// A cell that contains a node, and the node's local number in it.
struct CellNode {
  int cell = -1;
  int index = 0;
};

/// The weights that interpolate a node from its cell's corners, exactly for any linear field. In a
/// curved cell, the mean of the node's parents would give strain under a rigid rotation.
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
bool is_thin(const Mesh& mesh, const std::vector<bool>& is_corner) {
  std::vector<bool> inside = is_corner;
  for (const int node : mesh.surface.all_nodes()) inside[node] = false;
  return mesh.solid_count == 0 || mesh.shell_count > 0 ||
         4 * std::ranges::count(inside, true) < std::ranges::count(is_corner, true);
}

/// The blocks that this rank owns, and those that share a cell with one of them.
std::vector<bool> blocks_near_rank(const Solid& solid) {
  std::vector<bool> near(solid.partition.count(), solid.partition.alone());
  if (solid.partition.alone()) return near;
  // A block that equations eliminate is in no cell.
  std::fill(near.begin() + solid.partition.first(), near.begin() + solid.partition.last(), true);
  const Graph cells = dof_blocks_of_cells(solid);
  for (int c = 0; c < cells.size(); ++c)
    if (std::ranges::any_of(cells[c], [&](int block) { return solid.partition.owns(block); }))
      for (const int block : cells[c]) near[block] = true;
  return near;
}

}  // namespace

CoarseSpace coarse_space_of(const Solid& solid) {
  const auto& mesh = solid.mesh;
  const auto& unknowns = solid.unknowns;
  std::vector<CellNode> cell_nodes(mesh.points.size());
  std::vector<bool> is_corner(solid.layout().size(), true);  // Members keep all their own slots.
  std::map<const Element*, std::vector<ShapeValues>> linear;
  for (int c = 0; c < mesh.solid_count; ++c) {
    const Cell cell = mesh.cells[c];
    for (int a = cell.element.corner_count; a < cell.element.size(); ++a) {
      cell_nodes[cell.nodes[a]] = {c, a};
      is_corner[cell.nodes[a]] = false;
    }
    if (auto& shapes = linear[&cell.element]; shapes.empty())
      for (const auto& node : cell.element.nodes)
        shapes.push_back(Element::of(cell.element.shape, 1).at(node));
  }

  // In a deck, the corner of one cell may be the midside node of another.
  for (int c = 0; c < mesh.solid_count; ++c)
    for (const int node : mesh.cells[c].corners()) is_corner[node] = true;

  CoarseSpace space{.thin = is_thin(mesh, is_corner),
                    .bending = is_corner.size() > mesh.points.size() + mesh.reference_nodes.size()};
  // The nodes that a joint connects to others stay too, or the coarse pattern would lack the link.
  for (const auto& equation : unknowns.equations())
    for (const auto& term : equation.terms) is_corner[term.slot] = true;
  for (const auto& joint : unknowns.joints())
    for (const int slot : joint.is_between() ? joint.forces.nodes : std::vector<int>())
      is_corner[slot] = true;
  for (int c = mesh.solid_count; c < mesh.cells.size(); ++c)
    for (const int node : mesh.cells[c].nodes) is_corner[node] = true;
  std::vector<int> coarse_of(unknowns.block_count(), -1);
  for (int block = 0; block < unknowns.block_count(); ++block) {
    if (const int node = unknowns.slot_of(block); node >= 0 && !is_corner[node]) continue;
    coarse_of[block] = space.size();
    space.nodes.push_back(block);
  }
  const Graph corners = dof_blocks_of_cells(solid);
  for (int c = 0; c < corners.size(); ++c) {
    for (const int block : corners[c])
      if (coarse_of[block] >= 0) space.cells.items.push_back(coarse_of[block]);
    space.cells.end_list();
  }

  const auto& to_nodes = unknowns.to_nodes();
  const auto near = blocks_near_rank(solid);
  RowBuilder row(space.size());
  const auto interpolate = [&](int node) {
    const auto [c, index] = cell_nodes[node];
    const Cell cell = mesh.cells[c];
    const Block& free = to_nodes.blocks[to_nodes.pattern.starts[node]];
    const auto weights = corner_weights(cell, index, linear[&cell.element][index], mesh);
    for (int a = 0; a < weights.size(); ++a)
      if (std::abs(weights[a]) > 1e-9)
        to_nodes.for_each(cell.nodes[a], [&](int corner, const Block& motion) {
          row.add(coarse_of[corner], weights[a] * free * motion);
        });
  };
  for (int block = 0; block < unknowns.block_count(); ++block) {
    if (coarse_of[block] >= 0) {
      if (near[block]) row.add(coarse_of[block], Block::Identity());
      space.parents.items.push_back(coarse_of[block]);
    } else {
      const int node = unknowns.slot_of(block);
      if (near[block]) interpolate(node);
      const Cell cell = mesh.cells[cell_nodes[node].cell];
      for (const int a : cell.element.parents[cell_nodes[node].index])
        for (const int corner : to_nodes.pattern[cell.nodes[a]])
          space.parents.items.push_back(coarse_of[corner]);
    }
    row.end_row(space.prolongation);
    space.parents.end_list();
  }

  const Vectors motions = solid.rigid_motions();
  const auto coarse = solid.partition.of_subset(space.nodes);
  space.rigid_motions.resize(3 * coarse.owned(), 6);
  for (int i = 0; i < coarse.owned(); ++i)
    space.rigid_motions.middleRows<3>(3 * i) =
        motions.middleRows<3>(3 * (space.nodes[coarse.first() + i] - solid.partition.first()));
  return space;
}

}  // namespace fieldcast::fem
