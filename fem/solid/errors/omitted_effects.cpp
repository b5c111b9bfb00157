#include "fem/solid/errors/omitted_effects.hpp"

#include "fem/solid/elements/elements.hpp"
#include "fem/solid/heat_field.hpp"

namespace fieldcast::fem {

Eigen::RowVectorXd warping_energies(const Solid& solid, const Vectors& shapes) {
  Eigen::RowVectorXd energies = Eigen::RowVectorXd::Zero(shapes.cols());
  Elements elements(solid);
  for (int c = solid.mesh.first_line(); c < solid.mesh.cells.size(); ++c) {
    auto& beam = elements.member_at(c);
    const Eigen::VectorXd section = beam.section(0).stiffness.diagonal();
    if (section.size() < 6 || section[3] > 0.2 * section.tail<2>().minCoeff()) continue;
    // An I-section's warping constant is about this multiple of Iy Iz / A.
    const double warping = 1.5 * section[4] * section[5] / section[0];
    const auto& values = beam.values();
    const int last = values.size() - 1;
    const RowMatrix resultants = beam.resultants(shapes, 0);
    const double apart = (values.position(last) - values.position(0)).norm();
    energies +=
        warping * values.weights().sum() *
        ((resultants.row(6 * last + 3) - resultants.row(3)) / (section[3] * apart)).cwiseAbs2();
  }
  return energies;
}

double modulus_spread(const Solid& solid) {
  const auto& heat = solid.structure.heat;
  Elements elements(solid);
  double spread = 0;
  for (const double time : heat ? heat->times() : std::vector{0.0}) {
    if (heat) heat->select(time);
    for (int c = solid.mesh.solid_count; c < solid.mesh.cells.size(); ++c)
      if (solid.material(c).youngs_modulus.uses_any("xyzT"))
        spread = std::max(spread, elements.member_at(c).modulus_spread());
  }
  return spread;
}

double centrifugal_growth(const Solid& solid, const Vectors& displacements) {
  const auto& spin = *solid.structure.spin;
  const Eigen::Matrix3d gradient = spin.gradient(solid.inputs);
  const Point centre = spin.through(solid.inputs);
  double acceleration = 0, change = 0;
  for (int node = 0; node < solid.mesh.node_count(); ++node) {
    acceleration = std::max(acceleration, (gradient * (solid.mesh.points[node] - centre)).norm());
    change = std::max(change, (gradient * displacements.block<3, 1>(3 * node, 0)).norm());
  }
  return acceleration > 0 ? change / acceleration : 0;
}

}  // namespace fieldcast::fem
