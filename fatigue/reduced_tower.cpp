#include "fatigue/reduced_tower.hpp"

#include <numbers>

#include "fem/algebra/dense.hpp"
#include "fem/mesh/locator.hpp"
#include "fem/solid/errors/estimator.hpp"
#include "fem/solid/loading.hpp"

namespace fieldcast::fatigue {
namespace {

/// The cells that a section cuts cannot follow the kink of the `turned` motion, whose true form is
/// `exact`. This adds what the soil's forces there do on the difference.
void add_cut_soil(const fem::Solid& solid, double level, const fem::Vectors& turned,
                  const std::function<fem::Point(const fem::Point&)>& exact, fem::Vectors& gauge) {
  const auto& points = solid.mesh.points;
  fem::CellValues values;
  for (const auto& soil : solid.structure.surface_terms) {
    if (soil.kind() != fem::SurfaceTerm::Kind::foundation) continue;
    const fem::Cells cells = soil.cells(solid.mesh, solid.inputs);
    for (int c = 0; c < cells.size(); ++c) {
      const auto& [element, nodes] = cells[c];
      const auto [low, high] =
          std::ranges::minmax(nodes, {}, [&](int node) { return points[node].z(); });
      if (points[low].z() > level + 1e-6 || points[high].z() < level) continue;
      const auto fine =
          element.is_part() ? nullptr : element.part(1 - 1e-9, element.fine_quadrature(12));
      values.map({fine ? *fine : element, nodes}, points);
      for (int q = 0; const fem::Block& springs : soil.at_points(values, solid.inputs)) {
        const auto weights = solid.layout().displacement_on(cells[c], values.shapes(q));
        const fem::Point force =
            springs * (fem::motion_of(weights, turned) - exact(values.position(q++)));
        for (const auto& [slot, weight] : weights)
          gauge.block<3, 1>(3 * slot, 0) += weight.transpose() * force;
      }
    }
  }
}

/// The nodal forces whose work on a displacement is the moment that bends a section towards x (0)
/// or y (1). By virtual work, with a rigid rotation of everything above the section, the moment
/// follows from equilibrium, and is far more accurate than the stresses there.
fem::Vectors moment_gauge(const fem::Solid& solid, double level, int axis) {
  const auto& mesh = solid.mesh;
  const auto box = fem::bounding_box(mesh);
  const fem::Point middle(box.center().x(), box.center().y(), level);
  const fem::Point pivot = fem::Point::UnitZ().cross(fem::Point::Unit(axis));
  fem::Vectors turned = solid.at_rest();
  const fem::Vectors thermal = fem::internal_forces(solid, turned);
  const auto& layout = solid.layout();
  for (int slot = 0; slot < layout.size(); ++slot)
    if (mesh.points[layout.node_of(slot)].z() > level + 1e-9 * box.sizes().z())
      turned.block<3, 1>(3 * slot, 0) = layout.rigid_motion(slot, {middle}).rightCols<3>() * pivot;
  fem::Vectors gauge = fem::internal_forces(solid, turned) - thermal;
  const auto exact = [&](const fem::Point& point) -> fem::Point {
    return (point.z() > level ? 1 : 0) * pivot.cross(point - middle);
  };
  add_cut_soil(solid, level, turned, exact, gauge);
  return gauge;
}

}  // namespace

ReducedTower::ReducedTower(const fem::Solid& solid, const LoadPatterns& patterns,
                           std::span<const double> section_levels, double band, bool softened)
    : hub_loads_(patterns.hub_loads) {
  fem::System system(solid, {.prestress = solid.structure.loaded(),
                             .repeats = static_cast<int>(patterns.forces.cols())});
  const fem::Vectors loads = solid.partition.share_of(solid.unknowns.loads(patterns.forces));
  // The modes reach well above the band, so that the residual vectors never resonate.
  const auto basis = complete_modes(system, modes_beyond(system, 1.5 * band),
                                    fem::with_damper_loads(solid, loads), 1);
  const auto& receptance = receptance_.emplace(basis, solid);
  receptance.require_damping(0, band, solid.structure.section.place());
  for (int i = 0; i < basis.modes; ++i) {
    frequencies_.push_back(basis.hertz(i));
    if (basis.hertz(i) > band) continue;
    // An overdamped mode creeps back more slowly than a critically damped one.
    const double ratio = receptance.ratio(i);
    const double rate = 2 * std::numbers::pi * basis.hertz(i) * std::min(ratio, 0.5 / ratio);
    settling_time_ = std::max(settling_time_, std::log(1e4) / rate);
  }

  forces_ = fem::inner_products(basis.shapes, loads, solid.partition);
  const fem::Vectors nodal = solid.at_nodes(basis.shapes);
  const auto moments = 2 * std::ssize(section_levels);
  Eigen::MatrixXd readings(hub_loads_ + moments, basis.size());
  readings.topRows(hub_loads_) = forces_.leftCols(hub_loads_).transpose();
  for (int i = 0; i < moments; ++i)
    readings.row(hub_loads_ + i) =
        moment_gauge(solid, section_levels[i / 2], i % 2).transpose().lazyProduct(nodal);
  readings_ = readings.transpose();
  if (!softened) return;

  const auto errors = fem::ErrorEstimator(solid).of_frequencies(basis.eigenvalues.head(basis.modes),
                                                                nodal.leftCols(basis.modes));
  Eigen::VectorXd shares = Eigen::VectorXd::Ones(basis.size());
  for (int i = 0; i < basis.modes; ++i)
    shares[i] = std::pow(std::max(0.1, 1 - errors[i].band.half_width / frequencies_[i]), 2);
  frequency_error_ = errors[0].band.half_width / frequencies_[0];
  auto other = std::make_shared<ReducedTower>(*this);
  other->receptance_ = receptance.softened(shares);
  // The shares scale the modal stiffnesses, and so also the moments per unit displacement.
  readings.bottomRows(moments) *= shares.asDiagonal();
  other->readings_ = readings.transpose();
  softened_ = std::move(other);
}

Eigen::MatrixXcd ReducedTower::transfer(double hertz) const {
  // The receptance is symmetric, and there are fewer readings than loads.
  return (*receptance_)(hertz, readings_).transpose().lazyProduct(forces_);
}

}  // namespace fieldcast::fatigue
