#include "fem/solid/errors/output_functional.hpp"

#include <algorithm>

#include "fem/solid/elements/structural_element.hpp"
#include "fem/solid/loading.hpp"
#include "fem/solid/stress.hpp"

namespace fieldcast::fem {
namespace {

Location location_of_node(const Mesh& mesh, int node) {
  for (int c = 0;; ++c) {
    const auto nodes = mesh.cells[c].nodes;
    if (const auto local = std::ranges::find(nodes, node); local != nodes.end())
      return {c, Eigen::VectorXd::Unit(std::ssize(nodes), local - nodes.begin()),
              mesh.points[node]};
  }
}

/// If the peak stress `size` at `node` belongs to a member, moves `location` into that member.
void prefer_member(const Quantity& quantity, const Solid& solid, const Vectors& displacements,
                   int node, double size, Location& location) {
  for (int c = solid.mesh.solid_count; c < solid.mesh.cells.size(); ++c) {
    const auto nodes = solid.mesh.cells[c].nodes;
    const auto local = std::ranges::find(nodes, node) - nodes.begin();
    if (local == std::ssize(nodes)) continue;
    const Location own{c, Eigen::VectorXd::Unit(std::ssize(nodes), local), location.nearest};
    if (std::abs(stress_part(StressGauge(solid, own)(displacements), quantity.component)) >=
        (1 - 1e-9) * size)
      location = own;
  }
}

/// The finite-difference gradient of a homogeneous function, such as a component or a norm.
template <typename Vector>
Vector slope_of(const auto& function, const Vector& at) {
  const double step = at.isZero(0) ? 1 : 1e-6 * at.norm();
  Vector slope;
  for (int i = 0; i < at.size(); ++i)
    slope[i] = (function(at + step * Vector::Unit(i)) - function(at)) / step;
  return slope;
}

}  // namespace

OutputFunctional::OutputFunctional(const Quantity& quantity, const Solid& solid,
                                   const Locator& locator, const Vectors& displacements)
    : forces(Vectors::Zero(displacements.rows(), 1)) {
  const Mesh& mesh = solid.mesh;
  if (quantity.kind == Quantity::Kind::mass) return;
  if (quantity.kind == Quantity::Kind::reaction) {
    lifting = reaction_motion(quantity, solid);
    const Vectors thermal = internal_forces(solid, forces);
    forces = internal_forces(solid, lifting) - thermal;
    const Vectors applied = internal_forces(solid, displacements);
    typical = applied.reshaped(3, mesh.node_count()).colwise().norm().sum() / 2;
    if (quantity.component >= 3) typical *= bounding_box(mesh).diagonal().norm() / 10;
    return;
  }

  if (quantity.at) {
    location = locator.find((*quantity.at)(solid.inputs), quantity.at->place());
  } else {
    int node = 0;
    sizes = nodal_values(quantity, solid, displacements).cwiseAbs();
    sizes.maxCoeff(&node);
    location = location_of_node(mesh, node);
    if (quantity.kind == Quantity::Kind::stress)
      prefer_member(quantity, solid, displacements, node, sizes[node], location);
  }
  const Cell home = mesh.cells[location.cell];

  if (quantity.kind == Quantity::Kind::displacement) {
    const std::span moves(reinterpret_cast<const Point*>(displacements.data()), mesh.points.size());
    for (const auto& move : moves) typical = std::max(typical, move.norm());
    const Point direction =
        slope_of([&](const Point& move) { return part_of(move, quantity.component); },
                 interpolate(home, location.shapes, moves));
    for (int a = 0; a < home.element.size(); ++a)
      forces.block<3, 1>(3 * home.nodes[a], 0) = location.shapes[a] * direction;
    return;
  }

  weights =
      quantity.direction
          ? strain_weights_of(quantity, solid, location)
          : slope_of([&](const Stress& stress) { return stress_part(stress, quantity.component); },
                     StressGauge(solid, location)(displacements));
  if (quantity.direction) per_stress = weights.norm();
  Eigen::Matrix3d strain;
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) strain(i, j) = weights[stress_index[i][j]] / (i == j ? 1 : 2);
  Elements elements(solid);
  const auto& cell = elements.at(location.cell);
  const Eigen::Matrix3d stress = cell.stress_of(strain) / cell.values().weights().sum();
  cell.add_forces(std::vector(cell.values().size(), stress), forces);
  excitation.inclusion = {location.cell, Stress(stress(0, 0), stress(1, 1), stress(2, 2),
                                                stress(0, 1), stress(1, 2), stress(0, 2))};
}

}  // namespace fieldcast::fem
