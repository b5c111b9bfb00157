#pragma once

#include "fem/algebra/inverse.hpp"
#include "fem/algebra/smoother.hpp"

/// Multigrid for many vectors at once. A prolongation `up` has a row for every fine block, but on
/// each rank only its own rows and those of its halo are filled. All calls are collective.
namespace fieldcast::fem {

/// Extends this rank's `own` rows of a prolongation by the rows of the matrix's ghost nodes.
[[nodiscard]] BlockMatrix with_halo_rows(BlockMatrix own, const Operator& matrix);

/// This rank's rows of the Galerkin product upᵀ × matrix × up.
[[nodiscard]] BlockMatrix project(const Operator& matrix, const BlockMatrix& up,
                                  const Partition& coarse);

/// A two-level V-cycle. `coarse_inverse` inverts upᵀ × matrix × up, and must outlive the result.
[[nodiscard]] std::unique_ptr<Inverse> two_level(Smoother smoother, const BlockMatrix& up,
                                                 const Partition& coarse, Inverse& coarse_inverse);

/// Algebraic multigrid by smoothed aggregation (Vaněk, Mandel and Brezina), with each aggregate on
/// one rank. `rigid_motions` are this rank's rows, and `free_motions` are the combinations of them
/// that have no stiffness. A small matrix is simply factorised.
[[nodiscard]] std::unique_ptr<Inverse> aggregation_multigrid(BlockMatrix rows,
                                                             const Partition& partition,
                                                             const Vectors& rigid_motions,
                                                             const Eigen::MatrixXd& free_motions);

}  // namespace fieldcast::fem
