#pragma once

#include <vector>

#include "fem/algebra/block_matrix.hpp"
#include "fem/mesh/element.hpp"

namespace fieldcast::fem {

/// A multi-point constraint: the sum of its terms is zero.
struct Equation {
  struct Term {
    int slot;  ///< See NodalLayout.
    Point coefficient;
  };
  /// The motion of the first term is the one to eliminate, if it is free.
  std::vector<Term> terms;
  /// It counts as satisfied if supports and earlier equations leave less than this share of it.
  /// Equations that come from the geometry are only as exact as the mesh.
  double slack = 1e-4;
  bool grounded = false;  ///< Whether it may resist a rigid motion.
  bool support =
      false;  ///< Whether it is a support's, and so holds under any motion of the supports.

  /// A rigid arm that passes the equation's force on, and so has geometric stiffness.
  struct Arm {
    Point force;  ///< For each unit of the equation's multiplier.
    Point lever;
    std::vector<std::pair<int, Block>> rotation;  ///< The weights of some slots in its rotation.
  };
  std::vector<Arm> arms;
  /// The cells that have all these corners may be too stiff by this `share`, since they cannot
  /// follow the kink or the dent that the equation's force makes.
  struct Shortfall {
    std::vector<int> corners;
    double share = 0;
  };
  Shortfall shortfall;
};

/// The solution of some equations for some of a structure's unknowns, by Gaussian elimination.
struct SolvedEquations {
  /// Gives all unknowns from the remaining ones. An eliminated unknown has a zero column.
  BlockMatrix all_of_remaining;
  /// The unknowns to add to the given motion, so that it satisfies the equations.
  Vectors correction;
};

/// `to_slots` maps `blocks` DOF blocks to the slots. `scales` has a length for each DOF block that
/// is a rotation, and 1 for the others. `motion` is a nodal vector, or is empty.
[[nodiscard]] SolvedEquations solve_equations(std::span<const Equation> equations,
                                              const BlockMatrix& to_slots,
                                              std::span<const double> scales,
                                              const Vectors& motion);

/// The multiples of the equations' coefficients that balance the nodal `forces`.
[[nodiscard]] Eigen::VectorXd multipliers_of(std::span<const Equation> equations,
                                             const BlockMatrix& to_slots, int blocks,
                                             const Vectors& forces);

}  // namespace fieldcast::fem
