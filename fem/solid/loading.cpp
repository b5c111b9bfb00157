#include "fem/solid/loading.hpp"

#include <Eigen/LU>

#include "fem/algebra/solver.hpp"
#include "fem/solid/assembly.hpp"
#include "fem/solid/elements/elements.hpp"
#include "fem/solid/prescribed.hpp"
#include "fem/solid/weights.hpp"

namespace fieldcast::fem {
namespace {

/// The unit load along a bolt, from its head towards its nut.
Vector6 pull_of(const Joint& bolt) {
  return (Vector6() << bolt.span.normalized(), 0, 0, 0).finished();
}

/// For each joint, the tension that it would have if nothing moved. The parts give way as the bolts
/// are tightened, so this is more than the preload.
std::vector<double> find_tightenings(const Solid& solid) {
  const auto& joints = solid.unknowns.joints();
  std::vector<int> bolts;
  for (int j = 0; j < std::ssize(joints); ++j)
    if (const auto& bolt = joints[j].source->bolt(); bolt && bolt->is_preloaded())
      bolts.push_back(j);
  const auto count = std::ssize(bolts);
  Vectors pulls(3 * solid.partition.owned(), count);
  Eigen::VectorXd preloads(count);
  Eigen::VectorXd stiffnesses(count);
  for (int i = 0; i < count; ++i) {
    const Joint& joint = joints[bolts[i]];
    pulls.col(i) = joint.loads.share(solid.partition) * (joint.arm().transpose() * pull_of(joint));
    preloads[i] = joint.source->bolt()->preload()(solid.inputs);
    stiffnesses[i] = pull_of(joint).dot(joint.holding * pull_of(joint));
  }
  const auto space = coarse_space_of(solid);
  const Matrices matrices(solid, {});
  Solver solver(matrices.stiffness(), space, solid.free_motions, solid.structure.solver,
                static_cast<int>(count));
  const Eigen::MatrixXd kept =
      Eigen::MatrixXd::Identity(count, count) -
      stiffnesses.asDiagonal() *
          inner_products(pulls, solver.solve_each(pulls, solid.structure.solver.tolerance),
                         solid.partition);
  const Eigen::MatrixXd inverse = kept.partialPivLu().inverse();
  if (int worst = 0; !(inverse.diagonal().cwiseAbs().maxCoeff<Eigen::PropagateNaN>(&worst) < 1e5))
    throw InputError(joints[bolts[worst]].place,
                     "has a preload, but nothing resists it: the parts that it clamps pass through "
                     "each other. Tie or bond their faces around the bolt.");
  std::vector<double> tightenings(joints.size());
  for (int i = 0; i < count; ++i) tightenings[bolts[i]] = inverse.row(i).dot(preloads);
  return tightenings;
}

Vector6 tightening_load(const Solid& solid, const Joint& joint) {
  if (!joint.source->bolt() || !solid.structure.has_preload()) return Vector6::Zero();
  if (solid.tightenings.empty()) solid.tightenings = find_tightenings(solid);
  return -solid.tightenings[&joint - solid.unknowns.joints().data()] * pull_of(joint);
}

}  // namespace

Vector6 joint_load(const Solid& solid, const Joint& joint, const Vectors& displacements) {
  Vector6 motion = joint.motion(displacements);
  const auto& bolt = joint.source->bolt();
  if (bolt && solid.temperature) {
    // The mean rise along the shank, by Simpson's rule.
    for (const auto& [share, weight] : {std::pair{0.0, 1}, {0.5, 4}, {1.0, 1}}) {
      const auto place = locals_at(joint.point + share * joint.span);
      motion.head<3>() += weight / 6.0 * (*solid.temperature)(solid.inputs, place) *
                          solid.materials[bolt->material()].expansion(solid.inputs, place)[0] *
                          joint.span;
    }
  }
  return (joint.stiffness + joint.holding) * motion + tightening_load(solid, joint);
}

Vectors preload_loads(const Solid& solid) {
  Vectors forces = solid.at_rest();
  for (const auto& joint : solid.unknowns.joints())
    joint.add_load(-tightening_load(solid, joint), forces);
  return solid.partition.share_of(solid.unknowns.loads(forces));
}

Vectors internal_forces(const Solid& solid, const Vectors& displacements,
                        const std::vector<bool>& chosen) {
  Vectors forces = solid.at_rest();
  Elements elements(solid);
  for (int c = solid.cell_share.first(); c < solid.cell_share.last(); ++c)
    if (chosen[c]) elements.at(c).add_internal_forces(displacements, forces);
  return solid.cell_share.sum(forces);
}

Vectors internal_forces(const Solid& solid, const Vectors& displacements) {
  Vectors forces =
      internal_forces(solid, displacements, std::vector(solid.mesh.cells.size(), true));
  for (const auto& joint : solid.unknowns.joints())
    if (joint.is_between()) joint.add_load(joint_load(solid, joint, displacements), forces);
  return forces;
}

Loading::Loading(const Solid& solid)
    : Loading(solid, solid.structure.loads, solid.structure.gravity) {
  const auto& structure = solid.structure;
  if (structure.spin) centrifugal_ = centrifugal_forces(solid);
  if (!structure.displacements.empty()) {
    prescribed_ = prescribed_motion(solid);
    initial_ = -internal_forces(solid, prescribed_) - ground_forces(solid, prescribed_);
  } else if (structure.temperature || structure.has_preload()) {
    initial_ = -internal_forces(solid, initial_);
  }
}

Loading::Loading(const Solid& solid, std::span<const Load> loads,
                 std::optional<VectorExpression> gravity)
    : solid_(solid), gravity_(std::move(gravity)), initial_(solid.at_rest()) {
  for (const auto& load : loads) {
    auto cells = load.cells(solid.mesh, solid.inputs);
    const DistributingCoupling spread(cells, solid.layout());
    patches_.push_back({load, std::move(cells), spread});
  }
  if (gravity_) weights_ = all_weights(solid);
}

Vector6 Loading::resultant(const Patch& patch, double time) const {
  const auto& [load, cells, spread] = patch;
  Vector6 sum = Vector6::Zero();
  if (load.force) sum.head<3>() = (*load.force)(solid_.inputs, {.t = time});
  if (!load.moment) return sum;
  sum.tail<3>() = (*load.moment)(solid_.inputs, {.t = time});
  if (!spread.carries(sum.tail<3>()))
    throw InputError(load.moment->place(),
                     "acts on a point or a line, which cannot carry it. Apply it to a surface.");
  if (cells[0].element.dimension == 0 && !(spread.direct() * sum.tail<3>()).isZero(0))
    for (const int node : cells.all_nodes())
      if (solid_.unknowns.is_pin(node))
        throw InputError(load.moment->place(),
                         "acts on a pin, at which every beam has a hinge. Leave out the hinge of "
                         "the beam that is to take it.");
  return sum;
}

void Loading::for_each_traction(
    double time, const TractionVisitor& visit,
    const std::function<const Element*(const Cell&)>& element_for) const {
  CellValues values;
  for (const auto& patch : patches_) {
    const auto& [load, cells, spread] = patch;
    const Vector6 total = resultant(patch, time);
    for (int c = 0; c < cells.size(); ++c) {
      const Element* element = element_for ? element_for(cells[c]) : &cells[c].element;
      if (element == nullptr) continue;
      values.map({*element, cells[c].nodes}, solid_.mesh.points);
      const auto pressure =
          load.pressure ? solid_.at_points(*load.pressure, values, time) : Eigen::VectorXd();
      for (int q = 0; q < values.size(); ++q) {
        Point traction = load.moment ? Point(spread.tractions_at(values.position(q)) * total)
                                     : Point(total.head<3>() / spread.measure());
        if (load.pressure) traction -= pressure[q] * values.normal(q);
        if (load.traction)
          traction += (*load.traction)(solid_.inputs, locals_at(values.position(q), time));
        visit(cells[c], values, q, traction);
      }
    }
  }
}

Vectors Loading::forces(double time) const {
  const auto& layout = solid_.layout();
  Vectors forces = gravity_ ? Vectors(weights_.lazyProduct((*gravity_)(solid_.inputs, {.t = time})))
                            : solid_.at_rest();
  if (centrifugal_.size() > 0) forces += centrifugal_;
  for_each_traction(time,
                    [&](const Cell& cell, const CellValues& values, int q, const Point& traction) {
                      const Point force = values.weight(q) * traction;
                      if (cell.element.dimension == 1) {
                        add_force(layout.displacement_on(cell, values.shapes(q)), force, forces);
                        return;
                      }
                      for (int a = 0; a < cell.element.size(); ++a)
                        forces.block<3, 1>(3 * cell.nodes[a], 0) += values.shapes(q)[a] * force;
                    });
  for (const auto& patch : patches_) {
    if (!patch.load.moment || patch.spread.direct().isZero(0)) continue;
    const Point moment = patch.spread.direct() * resultant(patch, time).tail<3>();
    spread_load(patch.spread.forces(patch.cells, layout), (Vector6() << 0, 0, 0, moment).finished(),
                forces);
  }
  return forces;
}

Vectors Loading::loads(double time) const {
  return solid_.partition.share_of(solid_.unknowns.loads(forces(time) + initial_));
}

Vectors Loading::displacements(const Vectors& share) const {
  Vectors nodal = solid_.at_nodes(share);
  if (prescribed_.size() > 0) nodal += prescribed_;
  return nodal;
}

Vectors equilibrium(const Solid& solid, Solver& solver) {
  const Loading loading(solid);
  return loading.displacements(solver.solve(loading.loads()));
}

Vectors equilibrium(const Solid& solid, const CoarseSpace& space) {
  const Matrices matrices(solid, {});
  Solver solver(matrices.stiffness(), space, solid.free_motions, solid.structure.solver);
  return equilibrium(solid, solver);
}

}  // namespace fieldcast::fem
