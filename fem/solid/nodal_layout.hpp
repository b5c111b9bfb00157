#pragma once

#include "fem/algebra/low_rank.hpp"
#include "fem/mesh/directors.hpp"
#include "fem/solid/elements/element_set.hpp"

namespace fieldcast::fem {

/// The rows of a structure's nodal vectors. A vector has three rows for each "slot". The first
/// slots are the nodes' translations, in the mesh's order. The others are rotations: one for each
/// node of a shell or a beam and each reference node, and one for each hinge and each inner
/// rotation of a cell.
class NodalLayout {
 public:
  /// The mesh must outlive it.
  NodalLayout(std::span<const Members> members, const Mesh& mesh, std::span<const double> inputs);

  [[nodiscard]] int size() const { return mesh_->node_count() + static_cast<int>(homes_.size()); }
  [[nodiscard]] int rows() const { return 3 * size(); }
  [[nodiscard]] bool is_rotation(int slot) const { return slot >= mesh_->node_count(); }
  /// The slot of a node's rotation, or -1.
  [[nodiscard]] int rotation(int node) const { return rotations_.empty() ? -1 : rotations_[node]; }
  /// The node at or beside which a slot lies.
  [[nodiscard]] int node_of(int slot) const {
    return is_rotation(slot) ? homes_[slot - mesh_->node_count()] : slot;
  }
  /// The slots of a cell: its nodes, then their rotations, then any inner ones.
  [[nodiscard]] std::span<const int> slots(int cell) const {
    return cell < mesh_->solid_count ? mesh_->cells[cell].nodes
                                     : of_members_[cell - mesh_->solid_count];
  }
  /// The slots that move a face, a line or a point.
  [[nodiscard]] std::span<const int> slots_on(const Cell& boundary) const {
    return member_of(boundary) >= 0 ? slots(member_of(boundary)) : boundary.nodes;
  }
  /// The translations of some nodes, and then their rotations.
  [[nodiscard]] std::vector<int> slots_of(std::vector<int> nodes) const;

  /// The entry of the study's members that a shell, beam or rod belongs to.
  [[nodiscard]] int set_of(int cell) const { return sets_[cell - mesh_->solid_count]; }
  /// The rod or beam that a line of some group is, or -1.
  [[nodiscard]] int member_of(const Cell& line) const;
  [[nodiscard]] const Directors& directors() const { return directors_; }
  [[nodiscard]] const std::vector<Hinge>& hinges() const { return hinges_; }
  [[nodiscard]] const Mesh& mesh() const { return *mesh_; }

  /// A slot's motion under each of the six rigid motions of `frame`.
  [[nodiscard]] Eigen::Matrix<double, 3, 6> rigid_motion(int slot, const RigidFrame& frame) const {
    return frame.at(mesh_->points[node_of(slot)]).middleRows<3>(is_rotation(slot) ? 3 : 0);
  }

  /// A motion, as the sum of these blocks times the motions of their slots.
  using Weights = std::vector<std::pair<int, Block>>;
  /// The displacement where a cell has these `shapes`, or at an `arm` from there. In a shell or a
  /// beam the rotations raise the order of the deflection by one ("linked interpolation").
  [[nodiscard]] Weights displacement_in(int cell, const Eigen::VectorXd& shapes,
                                        const Point& arm = Point::Zero()) const;
  /// The rotation in a shell or a beam.
  [[nodiscard]] Weights rotation_in(int cell, const Eigen::VectorXd& shapes) const;
  /// The displacement on which a load does work, on a face, a line or a point.
  [[nodiscard]] Weights displacement_on(const Cell& boundary, const Eigen::VectorXd& shapes) const;
  /// The same for a moment. All the nodes must have rotations.
  [[nodiscard]] Weights rotation_on(const Cell& boundary, const Eigen::VectorXd& shapes) const;

 private:
  const Mesh* mesh_;
  std::vector<int> sets_;
  std::vector<int> rotations_;
  std::vector<int> homes_;
  Graph of_members_;
  std::vector<int> line_at_;  ///< For each node, the line that it is the middle of.
  std::vector<Hinge> hinges_;
  Directors directors_;
};

/// The motion that some weights give under the first column of a nodal vector.
[[nodiscard]] Point motion_of(const NodalLayout::Weights& weights, const Vectors& nodal);

/// Adds the nodal forces of a `force` on that motion to the first column of a nodal vector.
inline void add_force(const NodalLayout::Weights& weights, const Point& force, Vectors& nodal) {
  for (const auto& [slot, weight] : weights)
    nodal.block<3, 1>(3 * slot, 0) += weight.transpose() * force;
}

/// For each cell after the solid ones, the entry of `members` that holds it.
[[nodiscard]] std::vector<int> sets_of_members(std::span<const Members> members, const Mesh& mesh);

}  // namespace fieldcast::fem
