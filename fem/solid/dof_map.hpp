#pragma once

#include <map>

#include "fem/algebra/block_matrix.hpp"
#include "fem/solid/structure.hpp"

namespace fieldcast::fem {

/// Nodes that move as one, because something is rigidly attached to them.
struct RigidBody {
  std::vector<int> nodes;
  std::vector<Attachment::Placed> attachments;
  Frame frame;
  /// The frame's motion under each of the body's six unknowns. A fixed one has a zero column.
  Matrix6 freedom;
  /// The inverse of the sum over the nodes of their motions' products: it fits a rigid motion to
  /// displacements, and spreads a force and moment over the nodes.
  Matrix6 spread;
  int first_unknown = 0;  ///< The first of its two triples.

  /// The translation and rotation at `point` under each unknown.
  [[nodiscard]] Matrix6 at(const Point& point) const { return frame.at(point) * freedom; }
  /// The loads on the unknowns of each component of a force and a moment at `point`.
  [[nodiscard]] SparseColumns loads_at(const Point& point) const {
    return {{first_unknown, first_unknown + 1}, at(point).transpose()};
  }
};

/// An attachment that follows the mean motion of its surface.
struct Joint : Attachment::Placed {
  /// At the nodes, of each component of a force and a moment at the centroid.
  SparseColumns forces;
  /// The same on the unknowns. Their products with those are the mean translation and rotation.
  SparseColumns loads;
  /// Springs, about `point`, that are stiff enough to stand for the fixed motions.
  Matrix6 holding = Matrix6::Zero();

  /// The motion at `point` under that at the centroid.
  [[nodiscard]] Matrix6 arm() const { return shift(point - spread.centroid()); }
  /// One of its matrices, about the centroid.
  [[nodiscard]] Matrix6 centred(const Matrix6& matrix) const {
    return arm().transpose() * matrix * arm();
  }
};

/// How a structure's unknowns, in blocks of three, move the nodes of its mesh. A free node has a
/// block of its own, a fixed one has none, and a rigid body has two for all its nodes. A node under
/// a NodeConstraint also moves with the blocks of its masters.
class DofMap {
 public:
  DofMap(const Structure& structure, const Mesh& mesh, std::span<const double> inputs,
         std::span<const int> also_held);

  [[nodiscard]] int triples() const { return static_cast<int>(node_of_.size()); }
  /// How many components are not fixed.
  [[nodiscard]] std::int64_t count() const { return count_; }

  /// The matrix from unknowns to nodal displacements.
  [[nodiscard]] const BlockMatrix& to_nodes() const { return to_nodes_; }
  /// The triple that is exactly a node's displacement, or -1.
  [[nodiscard]] int plain(int node) const { return plain_[node]; }
  /// The node that a triple belongs to, or -1 for a rigid body's.
  [[nodiscard]] int node_of(int triple) const { return node_of_[triple]; }
  [[nodiscard]] std::bitset<3> fixed(int node) const { return fixed_[node]; }
  /// The directions in which a node is fixed, or moves with a rigid body.
  [[nodiscard]] std::bitset<3> held(int node) const {
    return to_nodes_.pattern[node].size() > 1 ? std::bitset<3>(0b111) : fixed(node);
  }
  [[nodiscard]] const std::vector<RigidBody>& bodies() const { return bodies_; }
  [[nodiscard]] const std::vector<Joint>& joints() const { return joints_; }
  [[nodiscard]] const std::vector<NodeConstraint>& constraints() const { return constraints_; }
  /// One for each unknown that moves something, and zero for the rest of a block.
  [[nodiscard]] Vectors free_components() const;

  /// Adds to `lists` one of the triples that move `nodes`.
  void list_triples(std::span<const int> nodes, Graph& lists) const;

  /// The loads on the unknowns that do the work of nodal `forces`.
  [[nodiscard]] Vectors loads(const Vectors& forces) const;
  [[nodiscard]] SparseColumns loads(const SparseColumns& forces) const;
  /// The unknowns that come nearest to nodal `displacements`.
  [[nodiscard]] Vectors fit(const Vectors& displacements) const;
  /// This rank's share of the same, for the six rigid motions of a `frame`.
  [[nodiscard]] Vectors fit(const Frame& frame, const Partition& partition) const;

 private:
  void complete(RigidBody& body, const Mesh& mesh) const;
  void add_constraints(const Structure& structure, const Mesh& mesh);
  void fill_to_nodes();
  /// The blocks from `first` to before `last`. `at(node)` gives three rows of that many `columns`.
  [[nodiscard]] Vectors fit_blocks(int first, int last, Eigen::Index columns, const auto& at) const;

  std::vector<std::uint8_t> fixed_;
  std::vector<RigidBody> bodies_;
  std::vector<Joint> joints_;
  std::vector<NodeConstraint> constraints_;
  std::map<int, int> constraint_of_;  ///< By node.
  BlockMatrix to_nodes_;
  std::vector<int> plain_;
  std::vector<int> node_of_;
  std::int64_t count_ = 0;
  std::span<const Point> points_;
};

}  // namespace fieldcast::fem
