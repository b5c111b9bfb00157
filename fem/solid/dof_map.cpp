#include "fem/solid/dof_map.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <map>

namespace fieldcast::fem {

DofMap::DofMap(const Structure& structure, const Mesh& mesh, std::span<const double> inputs,
               std::span<const int> also_fixed)
    : layout_(structure.members, mesh, inputs),
      fixed_(layout_.size()),
      inclined_(layout_.size()),
      coupled_(layout_.size()),
      bodies_(rigid_bodies(structure, layout_, inputs)),
      plain_(layout_.size(), -1) {
  equations_ = fix_supports(structure, inputs);
  std::vector<bool> supported(mesh.points.size());
  for (int slot = 0; slot < layout_.size(); ++slot)
    if (constrained(slot).any()) supported[layout_.node_of(slot)] = true;
  for (const int slot : also_fixed) fixed_[slot] = 0b111;
  number_blocks();

  const auto is_supported = [&](int node) -> bool { return supported[node]; };
  for (const auto& tie : structure.ties)
    std::ranges::move(tie.equations(layout_, structure.members, inputs, is_supported),
                      std::back_inserter(equations_));
  for (const auto& constraint : structure.constraints)
    equations_.push_back(constraint.equation(layout_, inputs));
  for (const auto& equation : equations_)
    for (const auto& term : equation.terms)
      if (!equation.support) coupled_[term.slot] = true;
  for (const auto& attachment : structure.attachments) {
    if (attachment.rigid() && (!attachment.to() || attachment.is_link())) continue;
    const auto& joint = joints_.emplace_back(attachment, structure, layout_, inputs);
    if (joint.is_between())
      std::ranges::move(joint.equations(layout_), std::back_inserter(equations_));
  }
  add_hinge_equations();
  add_rod_equations(structure);

  to_nodes_ = without_equations();
  if (!equations_.empty())
    to_nodes_ = product(to_nodes_, solve(to_nodes_, {}).all_of_remaining, block_count());
  free_.resize(block_count());
  for (int slot = 0; slot < layout_.size(); ++slot)
    to_nodes_.for_each(slot, [&](int block, const Block& map) {
      for (int i = 0; i < 3; ++i) free_[block] |= map.col(i).isZero(0) ? 0 : 1U << i;
      if (to_nodes_.pattern[slot].size() == 1 && slot_of_[block] == slot && map.isIdentity(0))
        plain_[slot] = block;
    });
  for (const auto free : free_) count_ += std::popcount(free);
  if (count_ == 0)
    throw InputError(structure.section.place(),
                     "the supports hold every node still. Narrow them, or use a finer mesh.");
  for (auto& body : bodies_) body.loads = loads(body.forces);
  for (auto& joint : joints_) joint.loads = loads(joint.forces);
}

std::vector<Equation> DofMap::fix_supports(const Structure& structure,
                                           std::span<const double> inputs) {
  std::vector<Equation> equations;
  for (const auto& [where, fixed, axes] : structure.supports) {
    const auto slots = layout_.slots_of(where.nodes(layout_.mesh(), inputs));
    auto& directions = directions_.emplace_back(axes.is_global() ? fixed : 0);
    const auto own = [&](std::bitset<6> all, int slot) {
      return (layout_.is_rotation(slot) ? all >> 3 : all).to_ulong() & 0b111U;
    };
    for (const int slot : slots) {
      const std::bitset<3> held = own(fixed, slot);
      const int first = layout_.is_rotation(slot) ? 3 : 0;
      if (axes.is_global() || held.all()) {
        fixed_[slot] |= held.to_ulong();
        directions |= held.to_ulong() << first;
        continue;
      }
      const Point& point = layout_.mesh().points[layout_.node_of(slot)];
      for (int i = 0; i < 3; ++i) {
        if (!held[i]) continue;
        const Point axis = axes(inputs, {point.x(), point.y(), point.z()}).col(i);
        equations.push_back({{{slot, axis}}, 1e-6, true, true});
        for (int k = 0; k < 3; ++k)
          if (std::abs(axis[k]) > 1e-9) directions.set(first + k);
      }
    }
    for (const int slot : slots) inclined_[slot] |= own(directions, slot);
    if ((fixed >> 3).any() && !fixed.all() && !layout_.is_rotation(slots.back()))
      throw InputError(where.place(),
                       "lies on no shell or beam, so it has no rotations to fix. Fix only x, y and "
                       "z, or hold a face's rotation with [[model.springs]].");
  }
  return equations;
}

/// A node's rotations follow its translation, so that a range of blocks is compact in space.
void DofMap::number_blocks() {
  for (const auto& body : bodies_)
    for (const int slot : body.slots) coupled_[slot] = true;
  for (int slot = 0; slot < layout_.size(); ++slot)
    if (!coupled_[slot] && !fixed(slot).all()) slot_of_.push_back(slot);
  std::ranges::stable_sort(slot_of_, {}, [&](int slot) { return layout_.node_of(slot); });
  for (auto& body : bodies_) {
    body.complete(layout_, fixed_);
    body.first_unknown = block_count();
    slot_of_.insert(slot_of_.end(), {-1, -1});
  }
}

void DofMap::add_hinge_equations() {
  if (layout_.hinges().empty()) return;
  const Mesh& mesh = layout_.mesh();
  // The rotations that something other than a hinge acts on.
  std::vector<bool> used(layout_.size());
  const auto turns = [](const Attachment::Placed& placed) {
    const Matrix6 all = placed.mass + placed.stiffness + placed.fixed.transpose() * placed.fixed;
    const Matrix6 arm = shift(placed.point - placed.spread.centroid());
    return !(arm.transpose() * all * arm).bottomRightCorner<3, 3>().isZero(0);
  };
  for (int c = mesh.solid_count; c < mesh.cells.size(); ++c)
    for (const int slot : layout_.slots(c)) used[slot] = true;
  for (const auto& equation : equations_)
    for (const auto& term : equation.terms) used[term.slot] = true;
  for (const auto& body : bodies_)
    if (body.nodes.size() > 1 || std::ranges::any_of(body.attachments, turns))
      for (const int slot : body.slots) used[slot] = true;
  for (const auto& joint : joints_)
    if (turns(joint) || joint.span.norm() > 0)
      for (const int slot : joint.forces.nodes) used[slot] = true;

  std::map<int, std::pair<int, RigidConstraints>> unused;  // One beam's end, and the held axes.
  for (const auto& [cell, end, carried] : layout_.hinges()) {
    const int own = layout_.slots(cell)[mesh.cells[cell].element.size() + end];
    const int joint = layout_.rotation(mesh.cells[cell].nodes[end]);
    for (const Point& axis : carried) equations_.push_back({{{own, axis}, {joint, -axis}}});
    if (used[joint]) continue;
    auto& held = unused.try_emplace(joint, own, RigidConstraints()).first->second.second;
    for (const Point& axis : carried)
      held.add(axis.transpose() * Eigen::Matrix<double, 3, 6>::Identity());
  }
  // About an axis that nothing holds, a pin would spin freely. It turns with one of its beams.
  for (auto& [joint, ends] : unused) {
    auto& [own, held] = ends;
    for (int i = 0; i < 6; ++i)
      if (i >= 3 || fixed(joint)[i]) held.add(Vector6::Unit(i));
    const Eigen::MatrixXd free = held.free_motions();
    for (int j = 0; j < free.cols(); ++j) {
      const Point axis = free.col(j).head<3>();
      equations_.push_back({{{joint, axis}, {own, -axis}}});
      pins_.insert(layout_.node_of(joint));
    }
  }
}

void DofMap::add_rod_equations(const Structure& structure) {
  const Mesh& mesh = layout_.mesh();
  if (mesh.first_line() == mesh.cells.size()) return;

  // A node is a joint if it belongs to a solid, a coupling, a physical point or two element sets.
  constexpr int unseen = -1, shared = -2;
  std::vector<int> user(mesh.points.size(), unseen);
  const auto use = [&](std::span<const int> nodes, int set) {
    for (const int node : nodes)
      user[node] = user[node] == unseen || user[node] == set ? set : shared;
  };
  for (int c = 0; c < mesh.cells.size(); ++c)
    use(mesh.cells[c].nodes, c < mesh.solid_count ? shared : layout_.set_of(c));
  for (const auto& body : bodies_) use(body.nodes, shared);
  for (const auto& group : mesh.groups)
    if (group.dimension == 0) use(group.nodes, shared);
  const auto can_follow = [&](int node, int neighbour) {
    return user[node] != shared && (fixed(node) & ~fixed(neighbour)).none();
  };

  for (const auto& [set, region] : structure.members)
    for (auto& equation : set->constraints(mesh, region.cells(mesh), can_follow)) {
      within_rods_.insert(equation.terms[0].slot);
      equations_.push_back(std::move(equation));
    }
}

BlockMatrix DofMap::without_equations() const {
  std::vector<int> block_of(layout_.size(), -1);
  for (int block = 0; block < block_count(); ++block)
    if (slot_of_[block] >= 0) block_of[slot_of_[block]] = block;
  std::vector<const RigidBody*> body_of(layout_.size());
  for (const auto& body : bodies_)
    for (const int slot : body.slots) body_of[slot] = &body;

  BlockMatrix result;
  result.blocks.reserve(layout_.size());
  RowBuilder row(block_count());
  for (int slot = 0; slot < layout_.size(); ++slot) {
    if (const auto* body = body_of[slot]) {
      const Eigen::Matrix<double, 3, 6> motion =
          layout_.rigid_motion(slot, body->frame) * body->freedom;
      row.add(body->first_unknown, motion.leftCols<3>());
      row.add(body->first_unknown + 1, motion.rightCols<3>());
    } else if (const auto free = ~fixed(slot); free.any()) {
      row.add(block_of[slot], Point(free[0], free[1], free[2]).asDiagonal());
    }
    row.end_row(result);
  }
  return result;
}

SolvedEquations DofMap::solve(const BlockMatrix& to_slots, const Vectors& motion) const {
  const double length = mean_cell_size(layout_.mesh());
  std::vector<double> scales(block_count());
  for (int block = 0; block < block_count(); ++block)
    scales[block] = layout_.is_rotation(slot_of_[block]) ? length : 1;
  return solve_equations(equations_, to_slots, scales, motion);
}

Vectors DofMap::admissible(const Vectors& motion) const {
  if (equations_.empty()) return motion;
  const BlockMatrix to_slots = without_equations();
  return motion + to_slots * solve(to_slots, motion).correction;
}

Vectors DofMap::free_components() const {
  Vectors mask(3 * block_count(), 1);
  for (int dof = 0; dof < mask.rows(); ++dof) mask(dof, 0) = free_[dof / 3] >> (dof % 3) & 1U;
  return mask;
}

void DofMap::list_dof_blocks(std::span<const int> slots, Graph& lists) const {
  const auto first = std::ssize(lists.items);
  bool repeats = false;
  for (const int slot : slots) {
    repeats = repeats || to_nodes_.pattern[slot].size() > 2;
    for (const int dof_block : to_nodes_.pattern[slot]) lists.items.push_back(dof_block);
  }
  if (repeats) {
    std::sort(lists.items.begin() + first, lists.items.end());
    lists.items.erase(std::unique(lists.items.begin() + first, lists.items.end()),
                      lists.items.end());
  }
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
  for (int block = first; block < last && slot_of_[block] >= 0; ++block)
    result.middleRows<3>(3 * (block - first)) = at(slot_of_[block]);
  for (const auto& body : bodies_) {
    Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(6, columns);
    for (int i = 0; const int slot : body.slots)
      sums += body.forces.values.block<3, 6>(3 * i++, 0).transpose().lazyProduct(at(slot));
    const Vectors both = body.freedom.transpose().lazyProduct(sums);
    for (int block = std::max(first, body.first_unknown);
         block < std::min(last, body.first_unknown + 2); ++block)
      result.middleRows<3>(3 * (block - first)) =
          both.middleRows<3>(3 * (block - body.first_unknown));
  }
  for (int dof = 0; dof < result.rows(); ++dof)
    if ((free_[first + dof / 3] >> (dof % 3) & 1U) == 0) result.row(dof).setZero();
  return result;
}

Vectors DofMap::fit(const Vectors& displacements) const {
  return fit_blocks(0, block_count(), displacements.cols(),
                    [&](int slot) { return displacements.middleRows<3>(3 * slot); });
}

Vectors DofMap::fit(const RigidFrame& frame, const Partition& partition) const {
  return fit_blocks(partition.first(), partition.last(), 6,
                    [&](int slot) { return layout_.rigid_motion(slot, frame); });
}

}  // namespace fieldcast::fem
