#include "fem/solid/dof_map.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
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

/// The springs are a million times as stiff as the body is around the joint.
Matrix6 holding_springs(const Joint& joint, const Structure& structure, const Mesh& mesh) {
  const Cell first = joint.cells[0];
  int cell = 0;
  while (std::ranges::count(mesh.cells[cell].nodes, first.nodes[0]) == 0) ++cell;
  const auto& material =
      structure.materials[assign_materials(mesh, structure.regions, joint.place)[cell]];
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
               std::span<const int> also_held)
    : fixed_(mesh.points.size()),
      bodies_(gather_bodies(structure, mesh, inputs)),
      plain_(mesh.points.size(), -1),
      points_(mesh.points) {
  for (const auto& support : structure.supports)
    for (const int node : support.where.nodes(mesh, inputs))
      fixed_[node] |= support.fixed.to_ulong();
  for (const int node : also_held) fixed_[node] = 0b111;

  std::vector<const RigidBody*> body_of(mesh.points.size());
  for (const auto& body : bodies_)
    for (const int node : body.nodes) body_of[node] = &body;
  for (int node = 0; node < mesh.node_count(); ++node)
    if (body_of[node] == nullptr && !fixed(node).all()) node_of_.push_back(node);
  for (auto& body : bodies_) {
    complete(body, mesh);
    body.first_unknown = triples();
    node_of_.insert(node_of_.end(), {-1, -1});
    count_ += (body.freedom.colwise().norm().array() > 0).count();
  }

  const auto add = [&](int triple, const Block& block) {
    to_nodes_.pattern.items.push_back(triple);
    to_nodes_.blocks.push_back(block);
  };
  for (int node = 0, triple = 0; node < mesh.node_count(); ++node) {
    if (const auto* body = body_of[node]) {
      const Matrix6 motion = body->at(mesh.points[node]);
      add(body->first_unknown, motion.topLeftCorner<3, 3>());
      add(body->first_unknown + 1, motion.topRightCorner<3, 3>());
    } else if (const auto free = ~fixed(node); free.any()) {
      if (free.all()) plain_[node] = triple;
      add(triple++, Point(free[0], free[1], free[2]).asDiagonal());
      count_ += static_cast<int>(free.count());
    }
    to_nodes_.pattern.end_list();
  }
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

void DofMap::complete(RigidBody& body, const Mesh& mesh) const {
  body.frame = frame_of(body.nodes, mesh.points);
  Conditions held;
  Conditions seen;
  Matrix6 products = Matrix6::Zero();
  for (const int node : body.nodes) {
    const Matrix6 motion = body.frame.at(mesh.points[node]);
    products += motion.topRows<3>().transpose() * motion.topRows<3>();
    for (int i = 0; i < 3; ++i) {
      seen.add(motion.row(i));
      if (fixed(node)[i]) held.add(motion.row(i));
    }
  }
  // A point or a straight line does not feel every rotation. Those are no unknowns.
  const Eigen::MatrixXd unseen = seen.free_motions();
  for (int j = 0; j < unseen.cols(); ++j) held.add(unseen.col(j).transpose());
  body.spread = Eigen::MatrixXd(products + unseen * unseen.transpose())
                    .ldlt()
                    .solve(Eigen::MatrixXd::Identity(6, 6));

  for (const auto& attachment : body.attachments) {
    const Matrix6 motion = body.frame.at(attachment.point);
    for (int i = 0; i < 6; ++i)
      if (attachment.fixed[i]) held.add(motion.row(i));
    for (const Matrix6& matrix : {attachment.mass, attachment.stiffness}) {
      const Matrix6 felt = motion.transpose() * matrix * motion;
      if ((felt * unseen).norm() > 1e-6 * felt.norm()) refuse_moment(attachment.place);
    }
  }
  const Eigen::MatrixXd free = held.free_motions();
  body.freedom.setZero();
  body.freedom.leftCols(free.cols()) = free;
}

void DofMap::list_triples(std::span<const int> nodes, Graph& lists) const {
  for (const int node : nodes)
    for (const int triple : to_nodes_.pattern[node]) lists.items.push_back(triple);
  lists.end_list();
}

Vectors DofMap::loads(const Vectors& forces) const {
  Vectors result = Vectors::Zero(3 * triples(), forces.cols());
  for (int node = 0; node < to_nodes_.rows(); ++node) {
    if (plain(node) >= 0) {
      std::copy_n(&forces(3 * node, 0), 3 * forces.cols(), &result(3 * plain(node), 0));
      continue;
    }
    to_nodes_.for_each(node, [&](int triple, const Block& block) {
      result.middleRows<3>(3 * triple) +=
          block.transpose().lazyProduct(forces.middleRows<3>(3 * node));
    });
  }
  return result;
}

SparseColumns DofMap::loads(const SparseColumns& forces) const {
  Graph triples;
  list_triples(forces.nodes, triples);
  SparseColumns result{distinct(std::move(triples.items))};
  result.values.setZero(3 * std::ssize(result.nodes), forces.values.cols());
  for (int i = 0; i < std::ssize(forces.nodes); ++i)
    to_nodes_.for_each(forces.nodes[i], [&](int triple, const Block& block) {
      const auto row = std::ranges::lower_bound(result.nodes, triple) - result.nodes.begin();
      result.values.middleRows<3>(3 * row) +=
          block.transpose().lazyProduct(forces.values.middleRows<3>(3 * i));
    });
  return result;
}

Vectors DofMap::fit(const Vectors& displacements) const {
  Vectors result = loads(displacements);
  for (const auto& body : bodies_) {
    Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(6, result.cols());
    for (const int node : body.nodes)
      sums += body.frame.at(points_[node])
                  .topRows<3>()
                  .transpose()
                  .lazyProduct(displacements.middleRows<3>(3 * node));
    result.middleRows<6>(3 * body.first_unknown) =
        Matrix6(body.freedom.transpose() * body.spread).lazyProduct(sums);
  }
  return result;
}

}  // namespace fieldcast::fem
