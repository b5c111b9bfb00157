#include "fem/solid/follower.hpp"

namespace fieldcast::fem {

void for_each_follower_face(
    const Load& load, const Solid& solid, Symmetry part,
    const std::function<void(std::span<const int>, const std::function<Block(int, int)>&)>& visit) {
  const double sign = part == Symmetry::symmetric ? -1 : 1;
  const Cells faces = load.where.faces(solid.mesh, solid.inputs);
  CellValues values;
  for (int f = 0; f < faces.size(); ++f) {
    const Cell face = faces[f];
    values.map(face, solid.mesh.points);
    const auto pressure = solid.at_points(*load.pressure, values);
    visit(face.nodes, [&](int a, int b) {
      Point axis = Point::Zero();
      for (int q = 0; q < values.size(); ++q) {
        const auto& [weight, shapes] = face.element.quadrature[q];
        const Point slope = shapes.values[a] * shapes.gradients.col(b) +
                            sign * shapes.values[b] * shapes.gradients.col(a);
        axis += weight * pressure[q] / 2 * (values.jacobian(q) * Point(slope[1], -slope[0], 0));
      }
      return Block(cross_matrix(axis));
    });
  }
}

}  // namespace fieldcast::fem
