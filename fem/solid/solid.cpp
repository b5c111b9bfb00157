#include "fem/solid/solid.hpp"

#include <algorithm>
#include <numeric>

#include "fem/mesh/disjoint_sets.hpp"
#include "fem/solid/mechanism.hpp"

namespace fieldcast::fem {
namespace {

RigidFrame frame_of_mesh(const Mesh& mesh) {
  std::vector<int> nodes(mesh.points.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  return frame_of(nodes, mesh.points);
}

/// For each node, its part. Parts that a member, a rigid body or a joint connects count as one.
std::vector<int> parts_of_nodes(const Solid& solid) {
  const Mesh& mesh = solid.mesh;
  const auto& unknowns = solid.unknowns;
  std::vector<int> part(mesh.points.size(), -1);
  for (int c = 0; c < mesh.solid_count; ++c)
    for (const int node : mesh.cells[c].nodes) part[node] = mesh.part_of_cell[c];
  int count = mesh.part_count;
  for (int& label : part)
    if (label < 0) label = count++;

  DisjointSets joined(count);
  const auto part_of = [&](int slot) { return part[unknowns.layout().node_of(slot)]; };
  const auto join = [&](std::span<const int> slots) {
    for (const int slot : slots) joined.join(part_of(slot), part_of(slots[0]));
  };
  // A deck's solids may be joined by their nodes alone, as where tetrahedra stand on a hexahedron.
  for (int c = 0; c < mesh.solid_count && solid.structure.from_deck; ++c)
    for (const int node : mesh.cells[c].nodes) joined.join(part[node], mesh.part_of_cell[c]);
  for (int c = mesh.solid_count; c < mesh.cells.size(); ++c) join(mesh.cells[c].nodes);
  for (const auto& body : unknowns.bodies()) join(body.nodes);
  for (const auto& joint : unknowns.joints())
    if (joint.is_between()) join(joint.forces.nodes);
  for (const auto& equation : unknowns.equations())
    for (const auto& term : equation.terms) join(std::array{term.slot, equation.terms[0].slot});
  const auto labels = joined.labels();
  for (int& label : part) label = labels[label];
  return part;
}

/// A rotation about the axis of collinear rods moves no node, so it is not a free motion.
void remove_axial_rotations(const Solid& solid, const std::vector<int>& part,
                            std::vector<RigidConstraints>& constraints) {
  std::vector<RigidConstraints> felt(constraints.size());
  const auto& layout = solid.layout();
  for (int slot = 0; slot < layout.size(); ++slot)
    for (int i = 0; i < 3; ++i)
      felt[part[layout.node_of(slot)]].add(layout.rigid_motion(slot, solid.frame).row(i));
  for (std::size_t p = 0; p < constraints.size(); ++p) {
    const Eigen::MatrixXd unfelt = felt[p].free_motions();
    for (int j = 0; j < unfelt.cols(); ++j) constraints[p].add(unfelt.col(j).transpose());
  }
}

/// The rigid motions that the supports leave free. If there are several parts, none may be free.
Eigen::MatrixXd find_unsupported_motions(const Solid& solid) {
  const auto& mesh = solid.mesh;
  const auto part = parts_of_nodes(solid);
  std::vector<RigidConstraints> constraints(1 + std::ranges::max(part));
  const auto& layout = solid.layout();
  for_each_restraint(solid, [&](const Equation& equation) {
    Eigen::Matrix<double, 1, 6> row = decltype(row)::Zero();
    double whole = 0;
    for (const auto& [slot, coefficient] : equation.terms) {
      const decltype(row) own = coefficient.transpose() * layout.rigid_motion(slot, solid.frame);
      row += own;
      whole += own.norm();
    }
    if (row.norm() > 1e-9 * whole)
      constraints[part[layout.node_of(equation.terms[0].slot)]].add(row);
  });
  if (mesh.first_line() < mesh.cells.size()) remove_axial_rotations(solid, part, constraints);
  for (int p = 0; constraints.size() > 1 && p < std::ssize(constraints); ++p)
    if (const auto free = constraints[p].free_motions(); free.cols() > 0)
      throw InputError(
          solid.structure.section.at("geometry").place(),
          "the body is in {} unconnected parts, and the one at {} is free to {}. {}",
          constraints.size(), to_text(mesh.points[std::ranges::find(part, p) - part.begin()]),
          describe_motions(free),
          solid.structure.from_deck
              ? "Join or support them in the deck. Nodes that merely coincide are not joined."
              : "Make them share faces or points (BooleanFragments or Coherence in a .geo), join "
                "them, or support each by more than distributed springs.");
  return constraints[0].free_motions();
}

Eigen::MatrixXd find_free_motions(const Solid& solid) {
  const auto& unsupported = solid.unsupported_motions;
  if (solid.unknowns.joints().empty()) return unsupported;
  RigidConstraints constraints;
  const Matrix6 stopped = Matrix6::Identity() - unsupported * unsupported.transpose();
  for (int i = 0; i < 6; ++i)
    if (stopped(i, i) > 1e-6) constraints.add(stopped.row(i));
  for (const auto& joint : solid.unknowns.joints()) {
    if (joint.is_between()) continue;
    Matrix6 mean = solid.frame.at(joint.spread.centroid());
    mean.bottomRows<3>() = joint.spread.felt() * mean.bottomRows<3>();
    const Matrix6 motion = joint.arm() * mean;
    for (const Matrix6& directions : {joint.fixed, joint.stiffness})
      for (int i = 0; i < 6; ++i) constraints.add(directions.row(i) * motion);
  }
  return constraints.free_motions();
}

}  // namespace

Solid::Solid(const Structure& structure, const Request& request, MPI_Comm comm,
             std::span<const int> also_fixed)
    : structure(structure),
      inputs(request.inputs),
      meshed(structure.geometry.at(inputs, request.fidelity.mesh)),
      mesh(*meshed.mesh),
      materials(structure.materials),
      temperature(structure.temperature),
      material_of_cell(structure.materials_of_cells(mesh)),
      unknowns(structure, mesh, inputs, also_fixed),
      partition(comm, unknowns.block_count()),
      cell_share(comm, mesh.cells.size()),
      frame(frame_of_mesh(mesh)),
      unsupported_motions(find_unsupported_motions(*this)),
      free_motions(find_free_motions(*this)) {
  refuse_mechanism(*this);
}

Eigen::VectorXd Solid::at_points(const Expression& expression, const CellValues& values,
                                 double time) const {
  if (!expression.uses_any("xyz"))
    return Eigen::VectorXd::Constant(values.size(), expression(inputs, {.t = time}));
  Eigen::VectorXd result(values.size());
  for (int q = 0; q < values.size(); ++q)
    result[q] = expression(inputs, locals_at(values.position(q), time));
  return result;
}

void Solid::require_restraint(std::string_view user) const {
  if (free_motions.cols() > 0)
    throw InputError(
        structure.section.place(),
        "the body is unrestrained: it is free to {}. {} needs "
        "that motion stopped, so add {}.",
        describe_motions(free_motions), user,
        structure.from_deck ? "supports to the deck" : "[[model.supports]] or [[model.springs]]");
}

Result Solid::start_result() const {
  if (cell_size == 0) cell_size = mean_cell_size(mesh);
  return {.unknowns = unknowns.count(), .cell_size = cell_size, .notes = meshed.notes};
}

Graph dof_blocks_of_cells(const Solid& solid) {
  Graph blocks;
  for (int c = 0; c < solid.mesh.cells.size(); ++c)
    solid.unknowns.list_dof_blocks(solid.layout().slots(c), blocks);
  for (const auto& joint : solid.unknowns.joints())
    if (joint.is_between()) solid.unknowns.list_dof_blocks(joint.forces.nodes, blocks);
  for (const auto& body : solid.unknowns.bodies())
    if (!solid.unknowns.equations().empty()) solid.unknowns.list_dof_blocks(body.slots, blocks);
  return blocks;
}

}  // namespace fieldcast::fem
