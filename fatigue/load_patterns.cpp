#include "fatigue/load_patterns.hpp"

#include <Eigen/LU>
#include <algorithm>

namespace fieldcast::fatigue {
namespace {

/// Distributes each load at the hub over its surface, keeping the resultant force and moment.
void add_hub(const fem::NodalLayout& layout, const Hub& hub, fem::Vectors& patterns) {
  const auto nodes = hub.on.nodes(layout.mesh(), {});
  const auto frame = fem::frame_of(nodes, layout.mesh().points);
  // A ring of shells takes its moment as forces. Only a beam's end needs the rotation.
  const auto slots = nodes.size() > 2 ? nodes : layout.slots_of(nodes);
  fem::Matrix6 products = fem::Matrix6::Zero();
  for (const int slot : slots)
    products += layout.rigid_motion(slot, frame).transpose() * layout.rigid_motion(slot, frame);
  if (!(products.determinant() > 1e-12 * std::pow(nodes.size(), 6)))
    throw InputError(hub.on.place(),
                     "is a point or a line, which cannot carry a moment. Name a surface.");
  const fem::Matrix6 shares = products.inverse() * frame.at(hub.at).transpose();
  for (const int slot : slots)
    patterns.block(3 * slot, 0, 3, hub.loads) =
        (layout.rigid_motion(slot, frame) * shares).eval().leftCols(hub.loads);
}

/// Distributes one level's load, a hat function in z. The hat may be narrower than a face, so it is
/// widened, keeping its resultant force and moment.
void add_wave_level(const fem::Mesh& mesh, const Waves& waves, const fem::Cells& faces,
                    std::size_t level, LoadPatterns& patterns) {
  const auto& levels = waves.levels();
  const double top = levels[std::max<std::size_t>(level, 1) - 1];
  const double bottom = levels[std::min(level + 1, levels.size() - 1)];
  const double length = (top - bottom) / 2;
  const double centre = (top + levels[level] + bottom) / 3;
  double reach = 0;
  for (int f = 0; f < faces.size(); ++f) {
    const auto [low, high] =
        std::ranges::minmax(faces[f].nodes, {}, [&](int node) { return mesh.points[node].z(); });
    if (mesh.points[low].z() <= centre && centre <= mesh.points[high].z())
      reach = std::max({reach, length, mesh.points[high].z() - mesh.points[low].z()});
  }
  if (reach == 0)
    throw InputError(waves.on().place(),
                     "has no {} at z = {:.3g} m. Select the pile from the bed, at z = {:g} m, up "
                     "past the still water at z = 0.",
                     mesh.faces().empty() ? "beam" : "face", centre, levels.back());

  Eigen::MatrixX2d shares = Eigen::MatrixX2d::Zero(mesh.node_count(), 2);  // Constant, linear.
  Eigen::Matrix2d resultants = Eigen::Matrix2d::Zero();
  fem::CellValues values;
  for (int f = 0; f < faces.size(); ++f) {
    values.map(faces[f], mesh.points);
    for (int q = 0; q < values.size(); ++q) {
      const Eigen::Vector2d arm(1, (values.position(q).z() - centre) / reach);
      const double weight = values.weight(q) * std::max(0.0, 1 - std::abs(arm[1]));
      resultants += weight * arm * arm.transpose();
      for (int a = 0; a < faces[f].element.size(); ++a)
        shares.row(faces[f].nodes[a]) += weight * values.shapes(q)[a] * arm;
    }
  }
  const Eigen::VectorXd forces = shares.lazyProduct(resultants.inverse().col(0).eval() * length);
  for (int node = 0; node < mesh.node_count(); ++node)
    for (int axis = 0; axis < 2; ++axis)
      patterns.forces(3 * node + axis, static_cast<Eigen::Index>(patterns.hub_loads +
                                                                 axis * levels.size() + level)) =
          forces[node];
}

}  // namespace

LoadPatterns load_patterns(const fem::Solid& solid, const Hub* hub, const Waves* waves) {
  const auto& mesh = solid.mesh;
  const auto levels = waves != nullptr ? waves->levels().size() : 0;
  const int hub_loads = hub != nullptr ? hub->loads : 2;
  LoadPatterns patterns{solid.at_rest(static_cast<Eigen::Index>(hub_loads + 2 * levels)),
                        hub_loads};
  if (hub != nullptr) add_hub(solid.layout(), *hub, patterns.forces);
  if (waves == nullptr) return patterns;
  const fem::Cells faces = waves->on().cells(mesh.faces().empty() ? 1 : 2, mesh, {});
  for (std::size_t level = 0; level < levels; ++level)
    add_wave_level(mesh, *waves, faces, level, patterns);
  return patterns;
}

}  // namespace fieldcast::fatigue
