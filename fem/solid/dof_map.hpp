#pragma once

#include "fem/solid/joint.hpp"

namespace fieldcast::fem {

/// Maps a structure's unknowns, in DOF blocks of three, to the slots of its nodal vectors. A free
/// slot has its own block, a fixed one has none, and a rigid body has two for all its slots. An
/// unknown that an Equation eliminates keeps its place, but moves nothing.
class DofMap {
 public:
  DofMap(const Structure& structure, const Mesh& mesh, std::span<const double> inputs,
         std::span<const int> also_fixed);

  [[nodiscard]] const NodalLayout& layout() const { return layout_; }
  [[nodiscard]] int block_count() const { return static_cast<int>(slot_of_.size()); }
  /// The number of free DOFs.
  [[nodiscard]] std::int64_t count() const { return count_; }

  /// The matrix from unknowns to nodal vectors.
  [[nodiscard]] const BlockMatrix& to_nodes() const { return to_nodes_; }
  /// The DOF block that equals a slot's motion, or -1 if the slot is constrained in any way.
  [[nodiscard]] int plain(int slot) const { return plain_[slot]; }
  /// The slot that a DOF block belongs to, or -1 for a rigid body's block.
  [[nodiscard]] int slot_of(int dof_block) const { return slot_of_[dof_block]; }
  /// The directions in which supports fix a slot.
  [[nodiscard]] std::bitset<3> fixed(int slot) const { return fixed_[slot]; }
  /// Whether a slot is in a rigid body, a tie or a linear constraint.
  [[nodiscard]] bool is_coupled(int slot) const { return coupled_[slot]; }
  /// The global directions in which any support or coupling may exert a force on a slot.
  [[nodiscard]] std::bitset<3> constrained(int slot) const {
    return coupled_[slot] ? 0b111 : fixed_[slot] | inclined_[slot];
  }
  /// The same for one of the structure's supports.
  [[nodiscard]] std::bitset<6> directions_of(int support) const { return directions_[support]; }
  /// Whether a node lies within a rod, between its joints.
  [[nodiscard]] bool is_within_rod(int node) const { return within_rods_.contains(node); }
  /// Whether a node is a pin, at which every beam turns freely about some axis.
  [[nodiscard]] bool is_pin(int node) const { return pins_.contains(node); }
  [[nodiscard]] const std::vector<RigidBody>& bodies() const { return bodies_; }
  [[nodiscard]] const std::vector<Joint>& joints() const { return joints_; }
  [[nodiscard]] const std::vector<Equation>& equations() const { return equations_; }
  /// A mask over the DOF blocks: 1 for a free DOF, and 0 for a fixed or unused one.
  [[nodiscard]] Vectors free_components() const;

  /// Appends to `lists` the list of the DOF blocks that move `slots`.
  void list_dof_blocks(std::span<const int> slots, Graph& lists) const;

  /// The generalised loads that are work-equivalent to nodal `forces`.
  [[nodiscard]] Vectors loads(const Vectors& forces) const;
  [[nodiscard]] SparseColumns loads(const SparseColumns& forces) const;
  /// The unknowns that best fit nodal `displacements`.
  [[nodiscard]] Vectors fit(const Vectors& displacements) const;
  /// This rank's rows of the unknowns that best fit the six rigid motions of `frame`.
  [[nodiscard]] Vectors fit(const RigidFrame& frame, const Partition& partition) const;
  /// A nodal `motion` of the supports, with that of the slots that equations tie to them.
  [[nodiscard]] Vectors admissible(const Vectors& motion) const;
  /// The multiplier of each equation, where it balances these nodal `forces`.
  [[nodiscard]] Eigen::VectorXd multipliers(const Vectors& forces) const {
    return multipliers_of(equations_, without_equations(), block_count(), forces);
  }

 private:
  /// Returns the equations of the supports in local axes.
  [[nodiscard]] std::vector<Equation> fix_supports(const Structure& structure,
                                                   std::span<const double> inputs);
  void number_blocks();
  void add_rod_equations(const Structure& structure);
  void add_hinge_equations();
  /// The matrix from unknowns to nodal vectors, before any unknown is eliminated.
  [[nodiscard]] BlockMatrix without_equations() const;
  [[nodiscard]] SolvedEquations solve(const BlockMatrix& to_slots, const Vectors& motion) const;
  /// Fits the blocks in [first, last). `at(slot)` gives a slot's motions, as 3 × `columns`.
  [[nodiscard]] Vectors fit_blocks(int first, int last, Eigen::Index columns, const auto& at) const;

  NodalLayout layout_;
  std::vector<std::uint8_t> fixed_;
  std::vector<std::uint8_t> inclined_;  ///< What supports in local axes add to constrained().
  std::vector<std::bitset<6>> directions_;
  std::vector<bool> coupled_;
  std::vector<RigidBody> bodies_;
  std::vector<Joint> joints_;
  std::vector<Equation> equations_;
  std::set<int> within_rods_;
  std::set<int> pins_;
  BlockMatrix to_nodes_;
  std::vector<int> plain_;
  std::vector<int> slot_of_;
  std::vector<std::uint8_t> free_;  ///< The free DOFs of each block.
  std::int64_t count_ = 0;
};

}  // namespace fieldcast::fem
