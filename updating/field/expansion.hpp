#pragma once

#include "fem/solid/reduced/reduced_matrices.hpp"
#include "updating/inference/parameters.hpp"

namespace fieldcast::updating {

/// The modes of reduced matrices, to first order in a change of those. With the changes dK and dM,
/// a mode x with the eigenvalue a gains x'(dK - a dM)x in that, and of each other mode y with the
/// eigenvalue b, the share y'(dK - a dM)x / (a - b).
class Expansion {
 public:
  /// Follows the lowest `count` of `modes`. Their shapes are right only if `modes` are all that the
  /// basis has. `seen_basis` has a row for each sensor, and a column for each vector of the basis.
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
