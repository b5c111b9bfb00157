#pragma once

#include "fem/solid/reduced/reduced_matrices.hpp"
#include "updating/inference/parameters.hpp"

namespace fieldcast::updating {

/// First-order perturbation of the modes of reduced matrices (Fox and Kapoor). For changes dK and
/// dM, the eigenvalue a of a mode x changes by x'(dK - a dM)x, and its shape gains y'(dK - a dM)x /
/// (a - b) times each other mode y of eigenvalue b.
class Expansion {
 public:
  /// Perturbs the lowest `count` of `modes`. The shapes are right only if `modes` span the whole
  /// basis. `seen_basis` has a row for each sensor, and a column for each basis vector.
  Expansion(fem::ReducedMatrices matrices, int rigid, fem::ReducedModes modes, int count,
            const Matrix& seen_basis);

  /// The eigenvalues, and the shapes at the sensors, for matrices near these.
  [[nodiscard]] std::pair<Vector, Matrix> at(const fem::ReducedMatrices& other) const;

 private:
  fem::ReducedMatrices matrices_;
  fem::ReducedModes modes_;
  Matrix seen_modes_;
  Matrix inverse_gaps_;  ///< 1 / (a - b), with a column for each mode followed.
  Matrix recoil_;        ///< At the sensors, the rigid motion that cancels each rigid momentum.
};

}  // namespace fieldcast::updating
