#include "fem/solid/dof_map.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <functional>
#include <map>

#include "fem/mesh/disjoint_sets.hpp"

namespace fieldcast::fem {
namespace {

[[noreturn]] void refuse_moment(const Place& place) {
  throw InputError(place,
                   "is attached to a point or a line, which cannot carry its "
                   "moment. Attach it to a surface.");
}

/// Rigid attachments that share a node share a body.
std::vector<RigidBody> gather_bodies(const Structure& structure, const Mesh& mesh,
                                     std::span<const double> inputs) {
  std::vector<Attachment::Placed> placed;
  std::vector<std::vector<int>> nodes;
  DisjointSets sets(static_cast<int>(structure.attachments.size()));
  std::map<int, int> holder;
  for (const auto& attachment : structure.attachments) {
    if (!attachment.rigid()) continue;
    const int index = static_cast<int>(placed.size());
    placed.push_back(attachment.place(mesh, inputs));
    for (const int node : nodes.emplace_back(attachment.on().nodes(mesh, inputs)))
      sets.join(index, holder.try_emplace(node, index).first->second);
  }
  std::vector<RigidBody> bodies;
  const auto body_of = sets.labels();
  for (std::size_t i = 0; i < placed.size(); ++i) {
    if (body_of[i] == std::ssize(bodies)) bodies.emplace_back();
    auto& body = bodies[body_of[i]];
    body.nodes.insert(body.nodes.end(), nodes[i].begin(), nodes[i].end());
    body.nodes = distinct(std::move(body.nodes));
    body.attachments.push_back(std::move(placed[i]));
  }
  return bodies;
}

/// Penalty springs for a joint's fixed motions, a million times as stiff as the body around it.
Matrix6 holding_springs(const Joint& joint, const Structure& structure, const Mesh& mesh) {
  const Cell first = joint.cells[0];
  int cell = 0;
  while (std::ranges::count(mesh.cells[cell].nodes, first.nodes[0]) == 0) ++cell;
  const auto& material = structure.materials[structure.materials_of_cells(mesh)[cell]];
  const double width =
      first.element.dimension == 2 ? std::sqrt(joint.spread.measure()) : mean_cell_size(mesh);
  const double stiffness =
      1e6 * width *
      material.youngs_modulus(structure.nominal,
                              locals_at(centre_of(mesh.cells[cell], mesh.points)));
  Matrix6 springs = Matrix6::Zero();
  for (int i = 0; i < 6; ++i)
    if (joint.fixed[i]) springs(i, i) = stiffness * (i < 3 ? 1 : joint.spread.reach_squared());
  return springs;
}

}  // namespace

DofMap::DofMap(const Structure& structure, const Mesh& mesh, std::span<const double> inputs,
               std::span<const int> also_fixed)
    : fixed_(mesh.points.size()),
      bodies_(gather_bodies(structure, mesh, inputs)),
      plain_(mesh.points.size(), -1),
      points_(mesh.points) {
  for (const auto& support : structure.supports)
    for (const int node : support.where.nodes(mesh, inputs))
      fixed_[node] |= support.fixed.to_ulong();
  for (const int node : also_fixed) fixed_[node] = 0b111;

  add_constraints(structure, mesh);

  std::vector<bool> has_block(mesh.points.size(), true);
  for (const auto& body : bodies_)
    for (const int node : body.nodes) has_block[node] = false;
  for (const auto& constraint : constraints_)
    has_block[constraint.node] = !constraint.freedom.isZero(0);
  for (int node = 0; node < mesh.node_count(); ++node)
    if (has_block[node] && !fixed(node).all()) node_of_.push_back(node);
  for (auto& body : bodies_) {
    complete(body, mesh);
    body.first_unknown = block_count();
    node_of_.insert(node_of_.end(), {-1, -1});
  }
  fill_to_nodes();
  count_ = static_cast<std::int64_t>(free_components().sum());
  if (count_ == 0)
    throw InputError(structure.section.place(),
                     "the supports hold every node still. Narrow them, or use a finer mesh.");

  for (const auto& attachment : structure.attachments) {
    if (attachment.rigid()) continue;
    auto& joint = joints_.emplace_back(Joint{attachment.place(mesh, inputs)});
    for (const Matrix6& matrix : {joint.mass, joint.stiffness})
      if (!joint.spread.carries(joint.centred(matrix).bottomRightCorner<3, 3>()))
        refuse_moment(joint.place);
    joint.forces = joint.spread.forces(joint.cells, mesh.points);
    joint.loads = loads(joint.forces);
    if (joint.fixed.any()) joint.holding = holding_springs(joint, structure, mesh);
  }
}

void DofMap::add_constraints(const Structure& structure, const Mesh& mesh) {
  if (!mesh.has_members()) return;

  // A node is a joint if it belongs to a solid, a rigid body, a physical point or two element sets.
  constexpr int unseen = -1, shared = -2;
  std::vector<int> user(mesh.points.size(), unseen);
  const auto use = [&](std::span<const int> nodes, int set) {
    for (const int node : nodes)
      user[node] = user[node] == unseen || user[node] == set ? set : shared;
  };
  const auto sets = structure.sets_of_members(mesh);
  for (int c = 0; c < mesh.cells.size(); ++c)
    use(mesh.cells[c].nodes, c < mesh.solid_count ? shared : sets[c - mesh.solid_count]);
  for (const auto& body : bodies_) use(body.nodes, shared);
  for (const auto& group : mesh.groups)
    if (group.dimension == 0) use(group.nodes, shared);
  const auto can_follow = [&](int node, int neighbour) {
    return user[node] != shared && (fixed(node) & ~fixed(neighbour)).none();
  };

  for (const auto& entry : structure.members)
    for (auto& constraint : entry.set->constraints(mesh, entry.region.cells(mesh), can_follow)) {
      const auto constrained = fixed(constraint.node);
      for (auto direction : constraint.freedom.colwise())
        if (Point(constrained[0], constrained[1], constrained[2]).dot(direction.cwiseAbs()) > 1e-6)
          direction.setZero();
      constraint_of_[constraint.node] = static_cast<int>(constraints_.size());
      constraints_.push_back(std::move(constraint));
    }
}

void DofMap::fill_to_nodes() {
  const auto node_count = static_cast<int>(points_.size());
  std::vector<int> block_of(node_count, -1);
  for (int block = 0; block < block_count(); ++block)
    if (node_of_[block] >= 0) block_of[node_of_[block]] = block;
  std::vector<const RigidBody*> body_of(node_count);
  for (const auto& body : bodies_)
    for (const int node : body.nodes) body_of[node] = &body;

  RowBuilder row(block_count());
  const auto add_motion_of = [&](int node, double weight) {
    if (const auto* body = body_of[node]) {
      const Matrix6 motion = weight * body->at(points_[node]);
      row.add(body->first_unknown, motion.topLeftCorner<3, 3>());
      row.add(body->first_unknown + 1, motion.topRightCorner<3, 3>());
    } else if (const auto free = ~fixed(node); free.any()) {
      row.add(block_of[node], Point(weight * Point(free[0], free[1], free[2])).asDiagonal());
    }
  };
  to_nodes_.blocks.reserve(node_count);
  for (int node = 0; node < node_count; ++node) {
    if (const auto found = constraint_of_.find(node); found != constraint_of_.end()) {
      const auto& constraint = constraints_[found->second];
      for (const auto& [master, weight] : constraint.masters) add_motion_of(master, weight);
      if (block_of[node] >= 0) row.add(block_of[node], constraint.freedom);
    } else {
      add_motion_of(node, 1);
      if (fixed(node).none()) plain_[node] = block_of[node];
    }
    row.end_row(to_nodes_);
  }
}

Vectors DofMap::free_components() const {
  Vectors moves = Vectors::Zero(3 * block_count(), 1);
  for (std::size_t k = 0; k < to_nodes_.blocks.size(); ++k)
    moves.block<3, 1>(3 * to_nodes_.pattern.items[k], 0) +=
        to_nodes_.blocks[k].cwiseAbs().colwise().sum().transpose();
  return (moves.array() > 0).cast<double>();
}

void DofMap::complete(RigidBody& body, const Mesh& mesh) const {
  body.frame = frame_of(body.nodes, mesh.points);
  RigidConstraints constrained;
  RigidConstraints seen;
  Matrix6 products = Matrix6::Zero();
  for (const int node : body.nodes) {
    const Matrix6 motion = body.frame.at(mesh.points[node]);
    products += motion.topRows<3>().transpose() * motion.topRows<3>();
    for (int i = 0; i < 3; ++i) {
      seen.add(motion.row(i));
      if (fixed(node)[i]) constrained.add(motion.row(i));
    }
  }
  // Rotations that move no node, such as those of a single point, are not unknowns.
  const Eigen::MatrixXd unseen = seen.free_motions();
  for (int j = 0; j < unseen.cols(); ++j) constrained.add(unseen.col(j).transpose());
  body.spread = Eigen::MatrixXd(products + unseen * unseen.transpose())
                    .ldlt()
                    .solve(Eigen::MatrixXd::Identity(6, 6));

  for (const auto& attachment : body.attachments) {
    const Matrix6 motion = body.frame.at(attachment.point);
    for (int i = 0; i < 6; ++i)
      if (attachment.fixed[i]) constrained.add(motion.row(i));
    for (const Matrix6& matrix : {attachment.mass, attachment.stiffness}) {
      const Matrix6 felt = motion.transpose() * matrix * motion;
      if ((felt * unseen).norm() > 1e-6 * felt.norm()) refuse_moment(attachment.place);
    }
  }
  const Eigen::MatrixXd free = constrained.free_motions();
  body.freedom.setZero();
  body.freedom.leftCols(free.cols()) = free;
}

void DofMap::list_dof_blocks(std::span<const int> nodes, Graph& lists) const {
  for (const int node : nodes)
    for (const int dof_block : to_nodes_.pattern[node]) lists.items.push_back(dof_block);
  lists.end_list();
}

Vectors DofMap::loads(const Vectors& forces) const {
  Vectors result = Vectors::Zero(3 * block_count(), forces.cols());
  for (int node = 0; node < to_nodes_.rows(); ++node) {
    if (plain(node) >= 0) {
      // A joint also takes the loads of the nodes that follow it.
      double* const sums = &result(3 * plain(node), 0);
      std::transform(sums, sums + 3 * forces.cols(), &forces(3 * node, 0), sums, std::plus());
      continue;
    }
    to_nodes_.for_each(node, [&](int dof_block, const Block& block) {
      result.middleRows<3>(3 * dof_block) +=
          block.transpose().lazyProduct(forces.middleRows<3>(3 * node));
    });
  }
  return result;
}

SparseColumns DofMap::loads(const SparseColumns& forces) const {
  Graph blocks;
  list_dof_blocks(forces.nodes, blocks);
  SparseColumns result{distinct(std::move(blocks.items))};
  result.values.setZero(3 * std::ssize(result.nodes), forces.values.cols());
  for (int i = 0; i < std::ssize(forces.nodes); ++i)
    to_nodes_.for_each(forces.nodes[i], [&](int dof_block, const Block& block) {
      const auto row = std::ranges::lower_bound(result.nodes, dof_block) - result.nodes.begin();
      result.values.middleRows<3>(3 * row) +=
          block.transpose().lazyProduct(forces.values.middleRows<3>(3 * i));
    });
  return result;
}

Vectors DofMap::fit_blocks(int first, int last, Eigen::Index columns, const auto& at) const {
  Vectors result(3 * (last - first), columns);
  for (int block = first; block < last && node_of_[block] >= 0; ++block) {
    const int node = node_of_[block];
    auto own = result.middleRows<3>(3 * (block - first));
    if (plain(node) >= 0) {
      own = at(node);
    } else if (const auto found = constraint_of_.find(node); found != constraint_of_.end()) {
      const auto& constraint = constraints_[found->second];
      Vectors rest = at(node);
      for (const auto& [master, weight] : constraint.masters) rest -= weight * at(master);
      own = constraint.freedom.transpose().lazyProduct(rest);
    } else {
      own = to_nodes_.blocks[to_nodes_.pattern.starts[node]].lazyProduct(at(node));
    }
  }
  for (const auto& body : bodies_) {
    Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(6, columns);
    for (const int node : body.nodes)
      sums += body.frame.at(points_[node]).topRows<3>().transpose().lazyProduct(at(node));
    const Vectors both = Matrix6(body.freedom.transpose() * body.spread).lazyProduct(sums);
    for (int block = std::max(first, body.first_unknown);
         block < std::min(last, body.first_unknown + 2); ++block)
      result.middleRows<3>(3 * (block - first)) =
          both.middleRows<3>(3 * (block - body.first_unknown));
  }
  return result;
}

Vectors DofMap::fit(const Vectors& displacements) const {
  return fit_blocks(0, block_count(), displacements.cols(),
                    [&](int node) { return displacements.middleRows<3>(3 * node); });
}

Vectors DofMap::fit(const RigidFrame& frame, const Partition& partition) const {
  return fit_blocks(partition.first(), partition.last(), 6,
                    [&](int node) { return frame.at(points_[node]).topRows<3>().eval(); });
}

}  // namespace fieldcast::fem
