#pragma once

#include <map>

#include "fem/algebra/block_matrix.hpp"
#include "fem/solid/structure.hpp"

namespace fieldcast::fem {

/// Nodes that move as one, because something is rigidly attached to them.
struct RigidBody {
  std::vector<int> nodes;
  std::vector<Attachment::Placed> attachments;
  RigidFrame frame;
  /// The frame's motion under each of the body's six unknowns. Unused unknowns have zero columns.
  Matrix6 freedom;
  /// (Σ Rᵀ R)⁻¹, where R is a node's displacement under the frame's motions. It fits a rigid motion
  /// to displacements by least squares, and distributes a force and moment over the nodes.
  Matrix6 spread;
  int first_unknown = 0;  ///< The first of its two DOF blocks.

  /// The translation and rotation at `point` under each unknown.
  [[nodiscard]] Matrix6 at(const Point& point) const { return frame.at(point) * freedom; }
  /// The generalised loads of each unit force and moment at `point`.
  [[nodiscard]] SparseColumns loads_at(const Point& point) const {
    return {{first_unknown, first_unknown + 1}, at(point).transpose()};
  }
};

/// An attachment with a distributing coupling, which follows the mean motion of its surface.
struct Joint : Attachment::Placed {
  /// The nodal forces of each unit force and moment at the centroid.
  SparseColumns forces;
  /// `forces` as generalised loads, which are work-conjugate to the mean motion.
  SparseColumns loads;
  /// Penalty springs, about `point`, that enforce the fixed motions.
  Matrix6 holding = Matrix6::Zero();

  /// Maps the motion of the centroid to that of `point`.
  [[nodiscard]] Matrix6 arm() const { return shift(point - spread.centroid()); }
  /// Transforms a matrix from `point` to the centroid.
  [[nodiscard]] Matrix6 centred(const Matrix6& matrix) const {
    return arm().transpose() * matrix * arm();
  }
};

/// Maps a structure's unknowns, in DOF blocks of three, to nodal displacements. A free node has its
/// own block, a fixed one has none, and a rigid body has two for all its nodes. A node under a
/// NodeConstraint also moves with the blocks of its masters.
class DofMap {
 public:
  DofMap(const Structure& structure, const Mesh& mesh, std::span<const double> inputs,
         std::span<const int> also_fixed);

  [[nodiscard]] int block_count() const { return static_cast<int>(node_of_.size()); }
  /// The number of free DOFs.
  [[nodiscard]] std::int64_t count() const { return count_; }

  /// The matrix from unknowns to nodal displacements.
  [[nodiscard]] const BlockMatrix& to_nodes() const { return to_nodes_; }
  /// The DOF block that equals a node's displacement, or -1 if the node is constrained in any way.
  [[nodiscard]] int plain(int node) const { return plain_[node]; }
  /// The node that a DOF block belongs to, or -1 for a rigid body's block.
  [[nodiscard]] int node_of(int dof_block) const { return node_of_[dof_block]; }
  [[nodiscard]] std::bitset<3> fixed(int node) const { return fixed_[node]; }
  /// The directions in which a node is fixed; all three under a rigid body or a NodeConstraint.
  [[nodiscard]] std::bitset<3> constrained(int node) const {
    return to_nodes_.pattern[node].size() > 1 ? std::bitset<3>(0b111) : fixed(node);
  }
  [[nodiscard]] const std::vector<RigidBody>& bodies() const { return bodies_; }
  [[nodiscard]] const std::vector<Joint>& joints() const { return joints_; }
  [[nodiscard]] const std::vector<NodeConstraint>& constraints() const { return constraints_; }
  /// A mask over the DOF blocks: 1 for a free DOF, and 0 for a fixed or unused one.
  [[nodiscard]] Vectors free_components() const;

  /// Appends to `lists` the list of the DOF blocks that move `nodes`.
  void list_dof_blocks(std::span<const int> nodes, Graph& lists) const;

  /// The generalised loads that are work-equivalent to nodal `forces`.
  [[nodiscard]] Vectors loads(const Vectors& forces) const;
  [[nodiscard]] SparseColumns loads(const SparseColumns& forces) const;
  /// The unknowns that best fit nodal `displacements`.
  [[nodiscard]] Vectors fit(const Vectors& displacements) const;
  /// This rank's rows of the unknowns that best fit the six rigid motions of `frame`.
  [[nodiscard]] Vectors fit(const RigidFrame& frame, const Partition& partition) const;

 private:
  void complete(RigidBody& body, const Mesh& mesh) const;
  void add_constraints(const Structure& structure, const Mesh& mesh);
  void fill_to_nodes();
  /// Fits the blocks in [first, last). `at(node)` gives a node's displacements, as 3 × `columns`.
  [[nodiscard]] Vectors fit_blocks(int first, int last, Eigen::Index columns, const auto& at) const;

  std::vector<std::uint8_t> fixed_;
  std::vector<RigidBody> bodies_;
  std::vector<Joint> joints_;
  std::vector<NodeConstraint> constraints_;
  std::map<int, int> constraint_of_;  ///< The index into `constraints_`, by node.
  BlockMatrix to_nodes_;
  std::vector<int> plain_;
  std::vector<int> node_of_;
  std::int64_t count_ = 0;
  std::span<const Point> points_;
};

}  // namespace fieldcast::fem
