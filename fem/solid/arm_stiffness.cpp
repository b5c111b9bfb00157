#include "fem/solid/arm_stiffness.hpp"

#include <Eigen/QR>
#include <algorithm>

#include "fem/solid/loading.hpp"

namespace fieldcast::fem {
namespace {

/// Forces here have the sign of internal ones, which is the opposite of a load's.
Point weight_force(const Solid& solid, const Attachment::Placed& attachment) {
  return -attachment.mass(0, 0) * solid.structure.body_force(solid.inputs, attachment.point);
}

/// The spin softening of the attached masses.
void add_spinning_masses(const Solid& solid, std::vector<ArmStiffness>& found) {
  const auto& spin = *solid.structure.spin;
  const auto softening = [&](const Attachment::Placed& placed) {
    Matrix6 matrix = Matrix6::Zero();
    matrix.topLeftCorner<3, 3>() = -placed.mass(0, 0) * spin.gradient(solid.inputs);
    matrix.bottomRightCorner<3, 3>() = tilting_stiffness(placed.mass.bottomRightCorner<3, 3>(),
                                                         spin.angular_velocity(solid.inputs));
    return matrix;
  };
  for (const auto& joint : solid.unknowns.joints())
    found.push_back({joint.loads, joint.centred(softening(joint)), true});
  for (const auto& body : solid.unknowns.bodies())
    for (const auto& attachment : body.attachments)
      found.push_back({body.loads_at(attachment.point), softening(attachment)});
}

ArmStiffness stiffness_of_arm(const Solid& solid, Equation::Arm arm, double multiplier) {
  std::ranges::sort(arm.rotation, {}, [](const auto& each) { return each.first; });
  SparseColumns turning{{}, Vectors::Zero(3 * std::ssize(arm.rotation), 6)};
  for (const auto& [slot, weight] : arm.rotation) {
    turning.values.block<3, 3>(3 * std::ssize(turning.nodes), 3) = weight.transpose();
    turning.nodes.push_back(slot);
  }
  return {solid.unknowns.loads(turning), pendulum_stiffness(multiplier * arm.force, arm.lever)};
}

/// A bolt in tension resists the sideways motion of its ends, like a string.
ArmStiffness stiffness_of_string(const Solid& solid, const Joint& bolt, const Point& force) {
  const Point axis = bolt.span.normalized();
  const DistributingCoupling nut(bolt.other_cells, solid.layout());
  const auto apart = difference(bolt.spread.forces(bolt.cells, solid.layout()),
                                nut.forces(bolt.other_cells, solid.layout()));
  Matrix6 string = Matrix6::Zero();
  string.topLeftCorner<3, 3>() =
      -force.dot(axis) / bolt.span.norm() * (Eigen::Matrix3d::Identity() - axis * axis.transpose());
  return {solid.unknowns.loads(apart), string};
}

/// The load in the springs of an attachment to a rigid body, about its point.
Vector6 load_on_body(const RigidBody& body, const Attachment::Placed& attachment,
                     const Vectors& displacements) {
  return attachment.stiffness * body.frame.at(attachment.point) *
         mean_motion(body.forces, displacements);
}

/// `forces` are all the nodal ones except for the reactions, which follow from equilibrium. They
/// include the attachments', which are moved back to their own points here.
ArmStiffness stiffness_of_body(const Solid& solid, const RigidBody& body, Vectors& forces,
                               const Vectors& displacements) {
  const auto& layout = solid.layout();
  Matrix6 stiffness = Matrix6::Zero();
  const auto add = [&](const Point& force, const Point& point) {
    stiffness += pendulum_stiffness(force, point - body.frame.origin);
  };
  Vector6 resultant = Vector6::Zero();
  std::vector<std::pair<Point, Vector6>> restraints;  // Each one's place and direction.
  for (const int slot : body.slots) {
    resultant +=
        layout.rigid_motion(slot, body.frame).transpose() * forces.block<3, 1>(3 * slot, 0);
    for (int i = 0; i < 3; ++i)
      if (solid.unknowns.fixed(slot)[i])
        restraints.emplace_back(solid.mesh.points[layout.node_of(slot)],
                                Vector6::Unit(layout.is_rotation(slot) ? 3 + i : i));
  }
  for (const auto& attachment : body.attachments) {
    Vector6 load = load_on_body(body, attachment, displacements);
    load.head<3>() += weight_force(solid, attachment);
    spread_load(body.forces, -body.frame.at(attachment.point).transpose() * load, forces);
    add(load.head<3>(), attachment.point);
    for (int i = 0; i < 6; ++i) restraints.emplace_back(attachment.point, attachment.fixed.row(i));
  }
  for (const int node : body.nodes) add(forces.block<3, 1>(3 * node, 0), solid.mesh.points[node]);

  Eigen::MatrixXd directions = Eigen::MatrixXd::Zero(6, restraints.size() + 1);
  for (int i = 0; const auto& [point, direction] : restraints)
    directions.col(i++) = body.frame.at(point).transpose() * direction;
  const Eigen::VectorXd reactions = directions.completeOrthogonalDecomposition().solve(-resultant);
  for (int i = 0; const auto& [point, direction] : restraints)
    add(reactions[i++] * direction.head<3>(), point);
  return {body.loads_at(body.frame.origin), stiffness};
}

}  // namespace

std::vector<ArmStiffness> arm_stiffnesses(const Solid& solid, const Vectors& displacements) {
  const auto& unknowns = solid.unknowns;
  std::vector<ArmStiffness> found;
  if (unknowns.bodies().empty() && unknowns.joints().empty() && unknowns.equations().empty())
    return found;
  if (solid.structure.spin) add_spinning_masses(solid, found);
  Vectors forces = internal_forces(solid, displacements) - Loading(solid).forces();
  for (const auto& joint : unknowns.joints()) {
    const Vector6 load = joint_load(solid, joint, displacements);
    if (joint.source->bolt()) {
      found.push_back(stiffness_of_string(solid, joint, load.head<3>()));
    } else if (joint.is_between()) {
      for (auto& arm : joint.arms(load.head<3>(), solid.layout()))
        found.push_back(stiffness_of_arm(solid, std::move(arm), 1));
    } else {
      joint.add_load(load, forces);
      found.push_back({joint.loads,
                       pendulum_stiffness(load.head<3>() + weight_force(solid, joint),
                                          joint.point - joint.spread.centroid()),
                       true});
    }
  }
  for (const auto& body : unknowns.bodies())
    for (const auto& attachment : body.attachments)
      spread_load(body.forces,
                  body.frame.at(attachment.point).transpose() *
                      load_on_body(body, attachment, displacements),
                  forces);

  if (!unknowns.equations().empty()) {
    const Eigen::VectorXd multipliers = unknowns.multipliers(forces);
    for (int e = 0; const auto& equation : unknowns.equations()) {
      for (const auto& arm : equation.arms)
        found.push_back(stiffness_of_arm(solid, arm, multipliers[e]));
      for (const auto& [slot, coefficient] : equation.terms)
        forces.block<3, 1>(3 * slot, 0) += multipliers[e] * coefficient;
      ++e;
    }
  }
  for (const auto& body : unknowns.bodies())
    found.push_back(stiffness_of_body(solid, body, forces, displacements));
  return found;
}

}  // namespace fieldcast::fem
