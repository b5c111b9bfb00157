#include "updating/field/expansion.hpp"

#include <cmath>

#include "core/error.hpp"

namespace fieldcast::updating {

using dense::product;

Expansion::Expansion(fem::ReducedMatrices matrices, int rigid, fem::ReducedModes modes, int count,
                     const Matrix& seen_basis)
    : matrices_(std::move(matrices)),
      modes_(std::move(modes)),
      seen_modes_(product(seen_basis, modes_.shapes)),
      inverse_gaps_(modes_.eigenvalues.size(), count) {
  // Equal modes are compared as a subspace, so how they mix among themselves does not matter.
  const Vector& eigenvalues = modes_.eigenvalues;
  for (int j = 0; j < count; ++j)
    for (Eigen::Index k = 0; k < eigenvalues.size(); ++k) {
      const double gap = eigenvalues[j] - eigenvalues[k];
      inverse_gaps_(k, j) = std::abs(gap) < 1e-3 * eigenvalues[j] ? 0 : 1 / gap;
    }
  Matrix factor = matrices_.mass.topLeftCorner(rigid, rigid);
  if (!dense::cholesky(factor)) throw WorkError("the body has no mass.");
  recoil_ = -seen_basis.leftCols(rigid).transpose();
  if (recoil_.size() > 0) {
    dense::solve_upper_transposed(factor, recoil_);
    dense::solve_upper(factor, recoil_);
  }
  recoil_.transposeInPlace();
}

std::pair<Vector, Matrix> Expansion::at(const fem::ReducedMatrices& other) const {
  const auto count = inverse_gaps_.cols();
  const Vector eigenvalues = modes_.eigenvalues.head(count);
  const auto change = [&](const Matrix& to, const Matrix& from) {
    return product(to - from, modes_.shapes.leftCols(count));
  };
  const Matrix momenta = change(other.mass, matrices_.mass);
  const Matrix couplings =
      dense::transposed_product(modes_.shapes, change(other.stiffness, matrices_.stiffness) -
                                                   momenta * eigenvalues.asDiagonal());
  Matrix shapes =
      seen_modes_.leftCols(count) + product(seen_modes_, couplings.cwiseProduct(inverse_gaps_));
  if (recoil_.size() > 0) shapes += product(recoil_, momenta.topRows(recoil_.cols()));
  return {eigenvalues + couplings.diagonal(), shapes};
}

}  // namespace fieldcast::updating
