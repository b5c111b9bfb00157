#pragma once

#include "fem/algebra/inverse.hpp"
#include "fem/algebra/smoother.hpp"

/// Multigrid for many vectors at once. A prolongation is whole on every rank, so the levels, and
/// with them the convergence, do not depend on the number of ranks. All calls are collective.
namespace fieldcast::fem {

/// This rank's rows of the matrix, projected on the columns of the prolongation `up`.
[[nodiscard]] BlockMatrix project(const Operator& matrix, const BlockMatrix& up,
                                  const Partition& coarse);

/// One cycle of smoothing around a correction from the columns of `up`, on which the matrix has the
/// inverse `coarse_inverse`. That must outlive the result.
[[nodiscard]] std::unique_ptr<Inverse> two_level(Smoother smoother, const BlockMatrix& up,
                                                 const Partition& coarse, Inverse& coarse_inverse);

/// Algebraic multigrid by smoothed aggregation (Vaněk, Mandel and Brezina): each coarser level has
/// the rigid motions of clusters of nodes. `rigid_motions` are whole, and `free_motions` are the
/// combinations of them that have no stiffness. A small matrix is simply factorised.
[[nodiscard]] std::unique_ptr<Inverse> aggregation_multigrid(BlockMatrix rows,
                                                             const Partition& partition,
                                                             const Vectors& rigid_motions,
                                                             const Eigen::MatrixXd& free_motions);

}  // namespace fieldcast::fem
