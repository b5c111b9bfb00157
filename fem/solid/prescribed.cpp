#include "fem/solid/prescribed.hpp"

#include <algorithm>

#include <Eigen/QR>

namespace fieldcast::fem {
namespace {

/// The value of one slot's motion in one direction.
struct HeldMotion {
  Point direction;
  double value;
  const Support* source;  ///< Null unless it is prescribed.
};

void for_each_held(const Support& support, const Solid& solid, const auto& visit) {
  const auto& layout = solid.layout();
  for (const int slot : layout.slots_of(support.where.nodes(solid.mesh, solid.inputs))) {
    const auto place = locals_at(solid.mesh.points[layout.node_of(slot)]);
    for (int i = 0; i < 3; ++i)
      if (const int motion = layout.is_rotation(slot) ? 3 + i : i; support.fixed[motion])
        visit(slot, motion, Point(support.axes(solid.inputs, place).col(i)), place);
  }
}

/// What one load case prescribes at each slot, and what the supports hold besides.
std::map<int, std::vector<HeldMotion>> held_motions(const Solid& solid, int load_case) {
  std::map<int, std::vector<HeldMotion>> held;
  for (const auto& moved : solid.structure.displacements)
    if (moved.load_case == load_case)
      for_each_held(moved.support, solid,
                    [&](int slot, int motion, const Point& direction, const Locals& place) {
                      held[slot].push_back(
                          {direction, moved.values[motion](solid.inputs, place), &moved.support});
                    });
  for (const auto& support : solid.structure.supports)
    for_each_held(support, solid, [&](int slot, int, const Point& direction, const Locals&) {
      const auto is_parallel = [&](const HeldMotion& each) {
        return each.direction.cross(direction).norm() < 1e-6;
      };
      if (std::ranges::none_of(held[slot], is_parallel))
        held[slot].push_back({direction, 0, nullptr});
    });
  return held;
}

/// Adds the least motion of some slots that has the `held` values. `map(slot)` gives a slot's
/// motion under each of their common unknowns.
void add_least_motion(const Solid& solid, std::span<const int> slots, const auto& map,
                      const std::map<int, std::vector<HeldMotion>>& held, Vectors& motion) {
  std::vector<double> rows;  // Of the unknowns, and then the value.
  const Support* source = nullptr;
  for (const int slot : slots) {
    const auto found = held.find(slot);
    if (found == held.end()) continue;
    const double length = solid.layout().is_rotation(slot) ? solid.frame.reach : 1;
    for (const auto& [direction, value, own] : found->second) {
      for (const double entry : Eigen::RowVectorXd(direction.transpose() * map(slot)))
        rows.push_back(length * entry);
      rows.push_back(length * value);
      if (value != 0) source = own;
    }
  }
  if (source == nullptr) return;
  const auto count = map(slots[0]).cols();
  const auto system = RowMatrix::Map(rows.data(), std::ssize(rows) / (count + 1), count + 1);
  const Eigen::MatrixXd matrix = system.leftCols(count);
  const Eigen::VectorXd wanted = system.col(count);
  const Eigen::VectorXd least = matrix.completeOrthogonalDecomposition().solve(wanted);
  // A formula that vanishes at a support leaves some rounding there.
  if ((matrix * least - wanted).norm() > 1e-6 * wanted.norm() + 1e-15 * solid.frame.reach)
    throw InputError(source->where.place(),
                     "contradicts another displacement, a support or a rigid coupling at {}. Make "
                     "them agree, or keep them apart.",
                     to_text(solid.mesh.points[solid.layout().node_of(slots[0])]));
  for (const int slot : slots) motion.block<3, 1>(3 * slot, 0) += map(slot) * least;
}

}  // namespace

Vectors prescribed_motion(const Solid& solid) {
  std::vector<int> load_cases;
  for (const auto& moved : solid.structure.displacements) load_cases.push_back(moved.load_case);
  Vectors motion = solid.at_rest();
  for (const int load_case : distinct(load_cases)) {
    auto held = held_motions(solid, load_case);
    for (const auto& body : solid.unknowns.bodies()) {
      RigidConstraints joints;
      for (const auto& attachment : body.attachments)
        for (int i = 0; i < 6; ++i)
          joints.add(attachment.fixed.row(i) * body.frame.at(attachment.point));
      const Eigen::MatrixXd allowed = joints.free_motions();
      add_least_motion(
          solid, body.slots,
          [&](int slot) -> Eigen::MatrixXd {
            return solid.layout().rigid_motion(slot, body.frame) * allowed;
          },
          held, motion);
      for (const int slot : body.slots) held.erase(slot);
    }
    for (const auto& entry : held)
      add_least_motion(
          solid, {&entry.first, 1}, [](int) -> Eigen::MatrixXd { return Block::Identity(); }, held,
          motion);
  }
  return solid.unknowns.admissible(motion);
}

Vectors ground_forces(const Solid& solid, const Vectors& displacements) {
  Vectors forces = solid.at_rest();
  CellValues values;
  for (const auto& term : solid.structure.surface_terms) {
    if (term.kind() != SurfaceTerm::Kind::foundation) continue;
    const Cells cells = term.cells(solid.mesh, solid.inputs);
    for (int c = 0; c < cells.size(); ++c) {
      values.map(cells[c], solid.mesh.points);
      for (int q = 0; const Block& springs : term.at_points(values, solid.inputs)) {
        const auto weights = solid.layout().displacement_on(cells[c], values.shapes(q++));
        add_force(weights, springs * motion_of(weights, displacements), forces);
      }
    }
  }
  for (const auto& joint : solid.unknowns.joints())
    if (!joint.is_between())
      joint.add_load((joint.stiffness + joint.holding) * joint.motion(displacements), forces);
  for (const auto& body : solid.unknowns.bodies())
    for (const auto& attachment : body.attachments) {
      const Matrix6 arm = body.frame.at(attachment.point);
      spread_load(
          body.forces,
          arm.transpose() * attachment.stiffness * arm * mean_motion(body.forces, displacements),
          forces);
    }
  return forces;
}

}  // namespace fieldcast::fem
