#include "fem/solid/loading.hpp"

#include "fem/algebra/solver.hpp"
#include "fem/solid/assembly.hpp"
#include "fem/solid/elements/structural_element.hpp"

namespace fieldcast::fem {

Eigen::VectorXd nodal_masses(const Solid& solid) {
  const auto& materials = solid.materials;
  Eigen::VectorXd masses = Eigen::VectorXd::Zero(solid.mesh.node_count());
  for (int i = 0; i < std::ssize(materials); ++i)
    masses += nodal_masses(solid, i, *materials[i].density);
  return masses;
}

Eigen::VectorXd nodal_masses(const Solid& solid, int material, const Expression& density) {
  Eigen::VectorXd masses = Eigen::VectorXd::Zero(solid.mesh.node_count());
  CellValues values;
  for (int c = solid.cell_share.first(); c < solid.cell_share.last(); ++c) {
    if (solid.material_of_cell[c] != material) continue;
    const Cell cell = solid.mesh.cells[c];
    solid.map(c, values);
    const Eigen::VectorXd weights = values.weights().cwiseProduct(solid.at_points(density, values));
    for (int a = 0; a < cell.element.size(); ++a)
      masses[cell.nodes[a]] += values.shapes().col(a).dot(weights);
  }
  return solid.cell_share.sum(masses);
}

Eigen::VectorXd nodal_shares(const Solid& solid, const SurfaceTerm& spread_mass) {
  const Cells faces = spread_mass.faces(solid.mesh, solid.inputs);
  const auto [nodes, forces] =
      DistributingCoupling(faces, solid.mesh.points).forces(faces, solid.mesh.points);
  Eigen::VectorXd shares = Eigen::VectorXd::Zero(solid.mesh.node_count());
  for (int i = 0; i < std::ssize(nodes); ++i) shares[nodes[i]] = forces(3 * i, 0);
  return shares;
}

Vectors internal_forces(const Solid& solid, const Vectors& displacements) {
  Vectors forces = Vectors::Zero(displacements.rows(), 1);
  Elements elements(solid);
  for (int c = solid.cell_share.first(); c < solid.cell_share.last(); ++c) {
    const auto& element = elements.at(c);
    element.add_forces(element.stress_tensors(displacements), forces);
  }
  return solid.cell_share.sum(forces);
}

Loading::Loading(const Solid& solid)
    : Loading(solid, solid.structure.loads, solid.structure.gravity) {
  if (solid.structure.temperature) thermal_ = -internal_forces(solid, thermal_);
}

Loading::Loading(const Solid& solid, std::span<const Load> loads,
                 std::optional<VectorExpression> gravity)
    : solid_(solid),
      gravity_(std::move(gravity)),
      thermal_(Vectors::Zero(3 * solid.mesh.node_count(), 1)) {
  for (const auto& load : loads) {
    auto cells = load.cells(solid.mesh, solid.inputs);
    const DistributingCoupling spread(cells, solid.mesh.points);
    patches_.push_back({load, std::move(cells), spread});
  }
  if (!gravity_) return;
  masses_ = nodal_masses(solid);
  for (const auto& surface_term : solid.structure.surface_terms)
    if (surface_term.kind() == SurfaceTerm::Kind::spread_mass)
      masses_ += surface_term.densities()[0](solid.inputs) * nodal_shares(solid, surface_term);
}

void Loading::for_each_traction(
    double time,
    const std::function<void(const Cell&, const CellValues&, int, const Point&)>& visit) const {
  CellValues values;
  for (const auto& [load, cells, spread] : patches_) {
    Vector6 resultant = Vector6::Zero();
    if (load.force) resultant.head<3>() = (*load.force)(solid_.inputs, {.t = time});
    if (load.moment) resultant.tail<3>() = (*load.moment)(solid_.inputs, {.t = time});
    if (load.moment && !spread.carries(resultant.tail<3>()))
      throw InputError(load.moment->place(),
                       "acts on a point or a line, which cannot carry it. Apply it to a surface.");
    for (int c = 0; c < cells.size(); ++c) {
      values.map(cells[c], solid_.mesh.points);
      const auto pressure =
          load.pressure ? solid_.at_points(*load.pressure, values, time) : Eigen::VectorXd();
      for (int q = 0; q < values.size(); ++q) {
        Point traction = load.moment ? Point(spread.tractions_at(values.position(q)) * resultant)
                                     : Point(resultant.head<3>() / spread.measure());
        if (load.pressure) traction -= pressure[q] * values.normal(q);
        visit(cells[c], values, q, traction);
      }
    }
  }
}

Vectors Loading::forces(double time) const {
  Vectors forces = Vectors::Zero(thermal_.rows(), 1);
  for_each_traction(time,
                    [&](const Cell& cell, const CellValues& values, int q, const Point& traction) {
                      const Point force = values.weight(q) * traction;
                      for (int a = 0; a < cell.element.size(); ++a)
                        forces.block<3, 1>(3 * cell.nodes[a], 0) += values.shapes(q)[a] * force;
                    });
  if (gravity_) add_weight((*gravity_)(solid_.inputs, {.t = time}), forces);
  return forces;
}

void Loading::add_weight(const Point& gravity, Vectors& forces) const {
  for (int node = 0; node < masses_.size(); ++node)
    forces.block<3, 1>(3 * node, 0) += masses_[node] * gravity;
  for (const auto& joint : solid_.unknowns.joints()) {
    const Vector6 weight = joint.arm().topRows<3>().transpose() * gravity * joint.mass(0, 0);
    const auto& [nodes, shares] = joint.forces;
    for (int i = 0; i < std::ssize(nodes); ++i)
      forces.block<3, 1>(3 * nodes[i], 0) += shares.block<3, 6>(3 * i, 0) * weight;
  }
  for (const auto& body : solid_.unknowns.bodies()) {
    Vector6 weight = Vector6::Zero();
    for (const auto& attachment : body.attachments)
      weight += body.frame.at(attachment.point).topRows<3>().transpose() * gravity *
                attachment.mass(0, 0);
    const Vector6 share = body.spread * weight;
    for (const int node : body.nodes)
      forces.block<3, 1>(3 * node, 0) +=
          body.frame.at(solid_.mesh.points[node]).topRows<3>() * share;
  }
}

Vectors Loading::loads(double time) const {
  return solid_.partition.share_of(solid_.unknowns.loads(forces(time) + thermal_));
}

Vectors equilibrium(const Solid& solid, const CoarseSpace& space, const Loading& loading) {
  const Matrices matrices(solid, {});
  Solver solver(matrices.stiffness(), space, solid.free_motions, solid.structure.solver);
  return solid.at_nodes(solver.solve(loading.loads()));
}

}  // namespace fieldcast::fem
