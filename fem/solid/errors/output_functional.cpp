#include "fem/solid/errors/output_functional.hpp"

#include <algorithm>

#include "fem/solid/elements/elements.hpp"
#include "fem/solid/loading.hpp"
#include "fem/solid/section_cut.hpp"

namespace fieldcast::fem {
namespace {

/// The finite-difference gradient of a homogeneous function, such as a component or a norm.
template <typename Vector>
Vector slope_of(const auto& function, const Vector& at) {
  const double step = at.isZero(0) ? 1 : 1e-6 * at.norm();
  Vector slope;
  for (int i = 0; i < at.size(); ++i)
    slope[i] = (function(at + step * Vector::Unit(i)) - function(at)) / step;
  return slope;
}

/// The length of each translation or, if `turning`, of each rotation.
Eigen::VectorXd lengths_of(const Vectors& nodal, const Solid& solid, bool turning) {
  const int nodes = solid.mesh.node_count();
  return nodal.reshaped(3, solid.layout().size())
      .middleCols(turning ? nodes : 0, turning ? solid.layout().size() - nodes : nodes)
      .colwise()
      .norm();
}

/// The greatest section force or, if `moment`, the greatest moment in any rod or beam.
double greatest_section_force(const Solid& solid, const Vectors& displacements, bool moment) {
  Elements elements(solid);
  Eigen::Array2d most = Eigen::Array2d::Zero();
  for (int c = solid.mesh.first_line(); c < solid.mesh.cells.size(); ++c) {
    auto& line = elements.member_at(c);
    line.read(displacements);
    const auto forces = line.section_forces().cwiseAbs().eval();
    most =
        most.max(Eigen::Array2d(forces.leftCols<3>().maxCoeff(), forces.rightCols<3>().maxCoeff()));
  }
  const double size = bounding_box(solid.mesh).diagonal().norm();
  return moment ? std::max(most[1], 1e-4 * most[0] * size) : std::max(most[0], most[1] / size);
}

}  // namespace

OutputFunctional::OutputFunctional(const Quantity& quantity, const Solid& solid,
                                   const Locator& locator, const Vectors& displacements)
    : of_section(quantity.of_section), forces(solid.at_rest()) {
  if (quantity.kind == Quantity::Kind::mass || quantity.kind == Quantity::Kind::energy) return;
  if (quantity.kind == Quantity::Kind::reaction) {
    linearise_reaction(quantity, solid, displacements);
    return;
  }

  Site site;
  if (quantity.at) {
    site = locate(quantity, solid, locator);
  } else {
    const auto nodal = nodal_values(quantity, solid, displacements);
    const int node = nodal.extreme(quantity);
    site = site_at_node(solid.mesh, nodal.cells[node], node);
    // An extreme principal stress may have the other sign.
    const double lift = std::abs(nodal.values[node]) - quantity.severity(nodal.values[node]);
    sizes.setZero(nodal.values.size());
    for (int i = 0; i < sizes.size(); ++i)
      if (nodal.cells[i] >= 0) sizes[i] = std::max(0.0, quantity.severity(nodal.values[i]) + lift);
  }
  location = site.location;
  if (quantity.kind != Quantity::Kind::displacement) {
    linearise_stress(quantity, solid, StressGauge(quantity, solid, site), displacements);
    return;
  }

  typical = lengths_of(displacements, solid, quantity.of_section).maxCoeff();
  const auto motion = site.motion(solid.layout(), quantity.of_section);
  const Point direction =
      slope_of([&](const Point& move) { return part_of(move, quantity.component); },
               motion_of(motion, displacements));
  add_force(motion, direction, forces);
}

void OutputFunctional::linearise_reaction(const Quantity& quantity, const Solid& solid,
                                          const Vectors& displacements) {
  if (quantity.bolt != nullptr) {
    const Joint& joint = joint_of_bolt(quantity, solid);
    const Vector6 load = joint_load(solid, joint, displacements);
    typical = load.head<3>().norm();
    joint.add_load(
        joint.holding *
            slope_of([&](const Vector6& each) { return bolt_part(quantity, joint, each); }, load),
        forces);
    return;
  }
  if (quantity.is_cut()) {
    const SectionCut cut(quantity, solid);
    lifting = cut.motion();
    forces = cut.forces(lifting) - cut.forces(forces);
    counted = cut.counted_cells();
    doubts = cut.doubts(displacements);
  } else {
    lifting = reaction_motion(quantity, solid);
    forces = internal_forces(solid, lifting) - internal_forces(solid, forces);
  }
  const Vectors applied = internal_forces(solid, displacements);
  const double lever = bounding_box(solid.mesh).diagonal().norm() / 10;
  typical =
      (lengths_of(applied, solid, false).sum() + lengths_of(applied, solid, true).sum() / lever) /
      2;
  for (const auto& joint : solid.unknowns.joints())
    if (const auto& bolt = joint.source->bolt()) typical += 1e-3 * bolt->preload()(solid.inputs);
  if (quantity.component >= 3) typical *= lever;
}

void OutputFunctional::linearise_stress(const Quantity& quantity, const Solid& solid,
                                        const StressGauge& gauge, const Vectors& displacements) {
  const auto reading = gauge(displacements);
  jump = reading.jump;
  readable = readable_cells(quantity, solid);
  weights =
      quantity.direction
          ? reading.strain_weights
          : slope_of([&](const Stress& stress) { return stress_part(stress, quantity.component); },
                     reading.stress);
  if (quantity.direction) per_stress = weights.norm();
  if (quantity.of_section)
    typical = greatest_section_force(solid, displacements, quantity.component >= 3);
  if (location.cell >= solid.mesh.solid_count) {
    forces = gauge.forces(reading.fibre).lazyProduct(weights);
    return;
  }
  Eigen::Matrix3d strain;
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) strain(i, j) = weights[stress_index[i][j]] / (i == j ? 1 : 2);
  Elements elements(solid);
  const auto& cell = elements.solid_at(location.cell);
  const Eigen::Matrix3d stress = cell.stress_of(strain) / cell.values().weights().sum();
  cell.add_forces(std::vector(cell.values().size(), stress), forces);
  excitation.inclusion = {location.cell, components_of(stress)};
}

}  // namespace fieldcast::fem
