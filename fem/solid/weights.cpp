#include "fem/solid/weights.hpp"

#include "fem/solid/affine_factor.hpp"
#include "fem/solid/elements/elements.hpp"

namespace fieldcast::fem {
namespace {

/// Adds this rank's solid cells of one material, with this `density`.
void add_solid_weights(const Solid& solid, int material, const Expression& density,
                       Vectors& weights) {
  CellValues values;
  for (int c = solid.cell_share.first();
       c < std::min(solid.cell_share.last(), solid.mesh.solid_count); ++c) {
    if (solid.material_of_cell[c] != material) continue;
    values.map(solid.mesh.cells[c], solid.mesh.points);
    const Eigen::VectorXd masses = values.weights().cwiseProduct(solid.at_points(density, values));
    for (int a = 0; const int node : solid.mesh.cells[c].nodes)
      weights.middleRows<3>(3 * node).diagonal().array() += values.shapes().col(a++).dot(masses);
  }
}

/// Adds this rank's members: all of them, or one `part` of one `set`.
void add_member_weights(const Solid& solid, Vectors& weights, int set = -1,
                        const SectionPart* part = nullptr) {
  Elements elements(solid, nullptr, part);
  for (int c = std::max(solid.cell_share.first(), solid.mesh.solid_count);
       c < solid.cell_share.last(); ++c)
    if (part == nullptr || solid.layout().set_of(c) == set)
      elements.member_at(c).add_weights(weights);
}

void add_loads(const SparseColumns& unit, const Eigen::Matrix<double, 6, 3>& amounts,
               Vectors& weights) {
  for (int i = 0; const int slot : unit.nodes)
    weights.middleRows<3>(3 * slot) += unit.values.block<3, 6>(3 * i++, 0) * amounts;
}

/// Adds the forces on the surface masses of one `kind`, under the `acceleration` of each place.
void add_surface_forces(const Solid& solid, SurfaceTerm::Kind kind, const auto& acceleration,
                        Vectors& forces) {
  CellValues values;
  for (const auto& term : solid.structure.surface_terms) {
    if (term.kind() != kind) continue;
    const Cells cells = term.cells(solid.mesh, solid.inputs);
    const double divisor = term.divisor(cells, solid.mesh);
    for (int c = 0; c < cells.size(); ++c) {
      values.map(cells[c], solid.mesh.points);
      const auto masses = term.at_points(values, solid.inputs);
      for (int q = 0; q < values.size(); ++q)
        add_force(solid.layout().displacement_on(cells[c], values.shapes(q)),
                  masses[q] * acceleration(values.position(q)) / divisor, forces);
    }
  }
}

}  // namespace

Vectors own_weights(const Solid& solid) {
  Vectors weights = solid.at_rest(3);
  for (int i = 0; i < std::ssize(solid.materials); ++i)
    add_solid_weights(solid, i, *solid.materials[i].density, weights);
  add_member_weights(solid, weights);
  return solid.cell_share.sum(weights);
}

void for_each_weight_term(const Solid& solid,
                          const std::function<void(const std::string&, const Vectors&)>& visit) {
  for (int i = 0; i < std::ssize(solid.materials) && solid.mesh.solid_count > 0; ++i) {
    Expression density = *solid.materials[i].density;
    const auto factor = take_factor(density);
    Vectors weights = solid.at_rest(3);
    add_solid_weights(solid, i, density, weights);
    visit(factor, solid.cell_share.sum(weights));
  }
  for (int set = 0; set < std::ssize(solid.structure.members); ++set)
    for (const auto& part : solid.structure.members[set].set->parts()) {
      if (part.mass.empty()) continue;
      Vectors weights = solid.at_rest(3);
      add_member_weights(solid, weights, set, &part);
      visit(part.mass, solid.cell_share.sum(weights));
    }
}

Vectors spread_weights(const Solid& solid, const SurfaceTerm& spread_mass) {
  const Cells cells = spread_mass.cells(solid.mesh, solid.inputs);
  Vectors weights = solid.at_rest(3);
  add_loads(DistributingCoupling(cells, solid.layout()).forces(cells, solid.layout()),
            Eigen::Matrix<double, 6, 3>::Identity(), weights);
  return weights;
}

Vectors all_weights(const Solid& solid) {
  Vectors weights = own_weights(solid);
  for (const auto& surface_term : solid.structure.surface_terms)
    if (surface_term.kind() == SurfaceTerm::Kind::spread_mass)
      weights += surface_term.densities()[0](solid.inputs) * spread_weights(solid, surface_term);
  for (const auto& joint : solid.unknowns.joints())
    add_loads(joint.forces, joint.mass(0, 0) * joint.arm().topRows<3>().transpose(), weights);
  for (const auto& body : solid.unknowns.bodies())
    for (const auto& attachment : body.attachments)
      add_loads(body.forces,
                attachment.mass(0, 0) * body.frame.at(attachment.point).topRows<3>().transpose(),
                weights);
  return weights;
}

Vectors centrifugal_forces(const Solid& solid) {
  const auto& spin = *solid.structure.spin;
  Vectors forces = solid.at_rest();
  Elements elements(solid);
  for (int c = solid.cell_share.first(); c < solid.cell_share.last(); ++c)
    elements.at(c).add_centrifugal_forces(forces);
  forces = solid.cell_share.sum(forces);

  const auto acceleration = [&](const Point& point) {
    return spin.acceleration(solid.inputs, point);
  };
  add_surface_forces(solid, SurfaceTerm::Kind::spread_mass, acceleration, forces);
  const Point turning = spin.angular_velocity(solid.inputs);
  const auto load_on = [&](const Attachment::Placed& placed) {
    Vector6 load;
    load << placed.mass(0, 0) * acceleration(placed.point),
        -turning.cross(placed.mass.bottomRightCorner<3, 3>() * turning);
    return load;
  };
  for (const auto& joint : solid.unknowns.joints()) joint.add_load(load_on(joint), forces);
  for (const auto& body : solid.unknowns.bodies())
    for (const auto& attachment : body.attachments)
      spread_load(body.forces, body.frame.at(attachment.point).transpose() * load_on(attachment),
                  forces);
  return forces;
}

Vectors added_mass_forces(const Solid& solid, const Point& acceleration) {
  Vectors forces = solid.at_rest();
  add_surface_forces(
      solid, SurfaceTerm::Kind::added_mass, [&](const Point&) { return acceleration; }, forces);
  return forces;
}

double own_mass(const Solid& solid, const std::vector<bool>& chosen) {
  Elements elements(solid);
  double sum = 0;
  for (int c = solid.cell_share.first(); c < solid.cell_share.last(); ++c)
    if (chosen[c]) sum += elements.at(c).point_masses().sum();
  return solid.cell_share.sum(sum);
}

double mass_of(const Vectors& weights, const Solid& solid) {
  return weights.col(0)(Eigen::seqN(0, solid.mesh.node_count(), 3)).sum();
}

}  // namespace fieldcast::fem
