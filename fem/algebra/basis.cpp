#include "fem/algebra/basis.hpp"

#include "fem/algebra/spectrum.hpp"

namespace fieldcast::fem {
namespace {

/// Of a candidate's energy, the least share that is not put down to rounding.
constexpr double least_new_energy = 1e-11;
constexpr Eigen::Index growth = 64;

}  // namespace

Vectors padded(const View& vectors) {
  Vectors result(vectors.rows(), (vectors.cols() + 7) / 8 * 8);
  result.leftCols(vectors.cols()) = vectors;
  result.rightCols(result.cols() - vectors.cols()).setZero();
  return result;
}

Basis::Basis(const Operator& stiffness, const Vectors& leading)
    : stiffness_(stiffness),
      leading_(static_cast<int>(leading.cols())),
      size_(leading_),
      store_(leading.rows(), leading_ + growth) {
  replace(0, leading);
}

int Basis::extend(Vectors candidates) {
  const auto& partition = stiffness_.partition();
  Vectors forces;
  // The second pass removes what rounding left of the old vectors in the first.
  for (int pass = 0; pass < 2 && candidates.cols() > 0; ++pass) {
    const View old = store_.middleCols(leading_, size_ - leading_);
    candidates = padded(candidates);
    stiffness_.multiply(candidates, forces);
    const Eigen::ArrayXd before = inner_products(candidates, forces, partition).diagonal();
    if (old.cols() > 0) {
      combine(old, Vectors(-inner_products(old, forces, partition)), candidates, 1);
      stiffness_.multiply(candidates, forces);
    }
    const Eigen::VectorXd unit = (before > 0).select(before.rsqrt(), 0);
    const auto parts = spectrum_of(
        unit.asDiagonal() * inner_products(candidates, forces, partition) * unit.asDiagonal());
    const Eigen::VectorXd& energies = parts.values;
    const auto kept = (energies.array() > (pass == 0 ? least_new_energy : 0.25)).count();
    const Vectors mixture = unit.asDiagonal() * parts.vectors.rightCols(kept) *
                            energies.tail(kept).cwiseSqrt().cwiseInverse().asDiagonal();
    forces.resize(candidates.rows(), kept);
    combine(candidates, mixture, forces);
    candidates.swap(forces);
    // Little is lost to rounding unless most of some candidate was old.
    if (kept > 0 && energies.tail(kept)[0] > 1e-4) break;
  }

  const int added = static_cast<int>(candidates.cols());
  if (size_ + added > store_.cols()) {
    Vectors larger(store_.rows(), size_ + added + growth);
    larger.leftCols(size_) = vectors();
    store_.swap(larger);
  }
  replace(size_, candidates);
  size_ += added;
  return added;
}

}  // namespace fieldcast::fem
