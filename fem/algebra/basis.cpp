#include "fem/algebra/basis.hpp"

#include "fem/algebra/spectrum.hpp"

namespace fieldcast::fem {
namespace {

constexpr Eigen::Index growth = 64;

}  // namespace

Vectors padded(const View& vectors) {
  Vectors result(vectors.rows(), (vectors.cols() + 7) / 8 * 8);
  result.leftCols(vectors.cols()) = vectors;
  result.rightCols(result.cols() - vectors.cols()).setZero();
  return result;
}

Basis::Basis(const Operator& stiffness, const Vectors& leading)
    : multiply_([&stiffness](const Vectors& x, Vectors& y) { stiffness.multiply(x, y); }),
      partition_(stiffness.partition()),
      leading_(static_cast<int>(leading.cols())),
      size_(leading_),
      store_(leading.rows(), leading_ + growth) {
  replace(0, leading);
}

Basis::Basis(const Mass& mass, const Partition& partition, const Vectors& orthonormal)
    : multiply_([&mass](const Vectors& x, Vectors& y) { mass.multiply(x, y); }),
      partition_(partition),
      always_twice_(true),
      size_(static_cast<int>(orthonormal.cols())),
      store_(orthonormal.rows(), size_ + growth) {
  replace(0, orthonormal);
}

int Basis::extend(Vectors candidates, double drop_tolerance) {
  Vectors forces;
  // The second pass removes what rounding left of the old vectors in the first.
  for (int pass = 0; pass < 2 && candidates.cols() > 0; ++pass) {
    const View old = store_.middleCols(leading_, size_ - leading_);
    if (candidates.cols() > 1) candidates = padded(candidates);
    multiply_(candidates, forces);
    const Eigen::ArrayXd before = inner_products(candidates, forces, partition_).diagonal();
    if (old.cols() > 0) {
      combine(old, Vectors(-inner_products(old, forces, partition_)), candidates, 1);
      multiply_(candidates, forces);
    }
    const Eigen::VectorXd unit = (before > 0).select(before.rsqrt(), 0);
    const auto parts = spectrum_of(
        unit.asDiagonal() * inner_products(candidates, forces, partition_) * unit.asDiagonal());
    const Eigen::VectorXd& energies = parts.values;
    const auto kept = (energies.array() > (pass == 0 ? drop_tolerance : 0.25)).count();
    const Vectors mixture = unit.asDiagonal() * parts.vectors.rightCols(kept) *
                            energies.tail(kept).cwiseSqrt().cwiseInverse().asDiagonal();
    forces.resize(candidates.rows(), kept);
    combine(candidates, mixture, forces);
    candidates.swap(forces);
    // One pass suffices unless some candidate lay almost wholly in the old span.
    if (!always_twice_ && kept > 0 && energies.tail(kept)[0] > 1e-4) break;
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
