#include "rom/sensor_rows.hpp"

namespace fieldcast::rom {

using fem::Quantity;

std::size_t sensor_row_count(const Quantity& quantity) {
  if (quantity.component != Quantity::magnitude) return 1;
  return quantity.kind == Quantity::Kind::stress ? 6 : 3;
}

std::vector<double> sensor_rows(const Quantity& quantity, const fem::Solid& solid,
                                const fem::Vectors& nodal) {
  const bool length = quantity.component == Quantity::magnitude;
  const bool stress = quantity.kind == Quantity::Kind::stress;
  if (stress && solid.mesh.has_members() &&
      !fem::StressGauge(quantity, solid, fem::locate(quantity, solid, fem::Locator(solid.mesh)))
           .has_one_fibre())
    throw InputError(quantity.section.place(),
                     "is the worst value in a section, but a reduced model reads one fibre. Give a "
                     "shell's `face`, or a point on a beam's surface.");
  std::vector<Quantity> parts(sensor_row_count(quantity), quantity);
  for (int i = 0; length && i < std::ssize(parts); ++i) parts[i].component = i;
  const auto gauges = fem::make_gauges(parts, solid);
  fem::Vectors rows(gauges.size(), nodal.cols());
  for (int shape = 0; shape < nodal.cols(); ++shape) {
    const fem::Vectors displacements = nodal.col(shape);
    for (int i = 0; i < rows.rows(); ++i) rows(i, shape) = gauges[i](displacements);
  }
  if (length && stress) rows = fem::Vectors(fem::distortion_map().lazyProduct(rows));
  return {rows.data(), rows.data() + rows.size()};
}

}  // namespace fieldcast::rom
