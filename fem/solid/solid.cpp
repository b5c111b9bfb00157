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

/// For each node, its part. Parts that a member or a rigid body joins count as one.
std::vector<int> parts_of_nodes(const Mesh& mesh, const DofMap& unknowns) {
  std::vector<int> part(mesh.points.size(), -1);
  for (int c = 0; c < mesh.solid_count; ++c)
    for (const int node : mesh.cells[c].nodes) part[node] = mesh.part_of_cell[c];
  int count = mesh.part_count;
  for (int& label : part)
    if (label < 0) label = count++;

  DisjointSets joined(count);
  const auto join = [&](std::span<const int> nodes) {
    for (const int node : nodes) joined.join(part[node], part[nodes[0]]);
  };
  for (int c = mesh.solid_count; c < mesh.cells.size(); ++c) join(mesh.cells[c].nodes);
  for (const auto& body : unknowns.bodies()) join(body.nodes);
  const auto labels = joined.labels();
  for (int& label : part) label = labels[label];
  return part;
}

void add_foundations(const Solid& solid, const std::vector<int>& part,
                     std::vector<RigidConstraints>& constraints) {
  CellValues values;
  for (const auto& surface_term : solid.structure.surface_terms) {
    const Cells faces = surface_term.faces(solid.mesh, solid.inputs);
    for (int f = 0; f < faces.size() && surface_term.kind() == SurfaceTerm::Kind::foundation; ++f) {
      values.map(faces[f], solid.mesh.points);
      // Each quadrature point adds constraints of equal weight, whatever its stiffness.
      const auto springs = surface_term.at_points(values, solid.inputs);
      for (int q = 0; q < values.size(); ++q) {
        const Eigen::Matrix<double, 3, 6> forces =
            springs[q] * solid.frame.at(values.position(q)).topRows<3>();
        for (int i = 0; i < 3; ++i)
          if (springs[q](i, i) > 1e-6 * springs[q].trace())
            constraints[part[faces[f].nodes[0]]].add(forces.row(i));
      }
    }
  }
}

/// A rotation about the axis of collinear members moves no node, so it is not a free motion.
void remove_axial_rotations(const Solid& solid, const std::vector<int>& part,
                            std::vector<RigidConstraints>& constraints) {
  std::vector<RigidConstraints> felt(constraints.size());
  for (int node = 0; node < solid.mesh.node_count(); ++node)
    for (int i = 0; i < 3; ++i)
      felt[part[node]].add(solid.frame.at(solid.mesh.points[node]).row(i));
  for (std::size_t p = 0; p < constraints.size(); ++p) {
    const Eigen::MatrixXd unfelt = felt[p].free_motions();
    for (int j = 0; j < unfelt.cols(); ++j) constraints[p].add(unfelt.col(j).transpose());
  }
}

/// The rigid motions that the supports leave free. If there are several parts, none may be free.
Eigen::MatrixXd find_unsupported_motions(const Solid& solid) {
  const auto& mesh = solid.mesh;
  const auto part = parts_of_nodes(mesh, solid.unknowns);
  std::vector<RigidConstraints> constraints(1 + std::ranges::max(part));
  for (int node = 0; node < mesh.node_count(); ++node)
    for (int i = 0; i < 3; ++i)
      if (solid.unknowns.fixed(node)[i])
        constraints[part[node]].add(solid.frame.at(mesh.points[node]).row(i));
  for (const auto& body : solid.unknowns.bodies()) {
    for (const auto& attachment : body.attachments) {
      const Matrix6 motion = solid.frame.at(attachment.point);
      for (int i = 0; i < 6; ++i)
        constraints[part[body.nodes[0]]].add(
            attachment.fixed[i] ? motion.row(i).eval() : attachment.stiffness.row(i) * motion);
    }
  }
  add_foundations(solid, part, constraints);
  if (mesh.has_members()) remove_axial_rotations(solid, part, constraints);
  for (int p = 0; constraints.size() > 1 && p < std::ssize(constraints); ++p)
    if (const auto free = constraints[p].free_motions(); free.cols() > 0)
      throw InputError(
          solid.structure.section.at("geometry").place(),
          "the body is in {} unconnected parts, and the one at {} is free to {}. Make "
          "them share faces (BooleanFragments or Coherence in a .geo), or support each, "
          "by more than distributed springs.",
          constraints.size(), to_text(mesh.points[std::ranges::find(part, p) - part.begin()]),
          describe_motions(free));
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
    Matrix6 mean = solid.frame.at(joint.spread.centroid());
    mean.bottomRows<3>() = joint.spread.felt() * mean.bottomRows<3>();
    const Matrix6 motion = joint.arm() * mean;
    for (int i = 0; i < 6; ++i)
      constraints.add(joint.fixed[i] ? motion.row(i).eval() : joint.stiffness.row(i) * motion);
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
      set_of_member(structure.sets_of_members(mesh)),
      unknowns(structure, mesh, inputs, also_fixed),
      partition(comm, unknowns.block_count()),
      cell_share(comm, mesh.cells.size()),
      frame(frame_of_mesh(mesh)),
      unsupported_motions(find_unsupported_motions(*this)),
      free_motions(find_free_motions(*this)) {
  if (mesh.has_members()) refuse_mechanism(*this);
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

double Solid::section_size(int cell) const {
  if (cell < mesh.solid_count) return 1;
  return structure.members[set_of_member[cell - mesh.solid_count]].set->section_size(inputs);
}

void Solid::map(int cell, CellValues& values) const {
  values.map(mesh.cells[cell], mesh.points);
  if (cell >= mesh.solid_count) values.scale_weights(section_size(cell));
}

void Solid::require_restraint(std::string_view user) const {
  if (free_motions.cols() > 0)
    throw InputError(structure.section.place(),
                     "the body is unrestrained: it is free to {}. {} needs "
                     "that motion stopped, so add [[model.supports]] or [[model.springs]].",
                     describe_motions(free_motions), user);
}

Result Solid::start_result() const {
  if (cell_size == 0) cell_size = mean_cell_size(mesh);
  return {.unknowns = unknowns.count(), .cell_size = cell_size, .notes = meshed.notes};
}

Graph dof_blocks_of_cells(const Solid& solid, bool corners_only) {
  Graph blocks;
  for (int c = 0; c < solid.mesh.cells.size(); ++c) {
    const Cell cell = solid.mesh.cells[c];
    solid.unknowns.list_dof_blocks(
        corners_only && c < solid.mesh.solid_count ? cell.corners() : cell.nodes, blocks);
  }
  return blocks;
}

}  // namespace fieldcast::fem
