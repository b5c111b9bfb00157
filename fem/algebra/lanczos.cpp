#include "fem/algebra/lanczos.hpp"

#include "fem/algebra/deflation.hpp"
#include "fem/algebra/spectrum.hpp"

namespace fieldcast::fem {
namespace {

/// One SIMD run. A solve with this many vectors costs little more than a solve with one.
constexpr int lanczos_block = 8;

/// A stiffness-orthonormal basis V of the Krylov space of K⁻¹ M. The mass may then be singular, and
/// the eigenvalues of Vᵀ M V are the inverses of the Ritz values.
class BlockLanczos {
 public:
  BlockLanczos(Solver& solver, const Mass& mass, const Vectors& rigid, int count, int more_blocks)
      : solver_(solver),
        mass_(mass),
        partition_(solver.matrix().partition()),
        deflate_(rigid, mass, partition_),
        count_(count),
        basis_(3 * partition_.owned(),
               (4 * count / lanczos_block + 8 + more_blocks) * lanczos_block),
        projected_(Eigen::MatrixXd::Zero(basis_.cols(), basis_.cols())),
        next_(partition_.noise(lanczos_block)) {}

  LanczosModes run(double tolerance) {
    deflate_(next_);
    mass_.multiply(next_, loads_);
    solver_.apply(loads_, next_);
    Spectrum ritz;
    while (orthonormalise()) {
      if (size_ > count_) {
        ritz = spectrum_of(projected_.topLeftCorner(size_, size_));
        // One more mode must have roughly converged, as a sign that none is still to come down.
        if (accurate_modes(ritz, tolerance) == count_ && error_of(ritz, count_) < 1e-3)
          return {modes_of(ritz), is_complete(ritz.values), count_, ritz.values[0]};
      }
      if (size_ == basis_.cols())
        return {modes_of(ritz), false, accurate_modes(ritz, tolerance), ritz.values[0]};
      extend();
    }
    return {modes_of(ritz)};
  }

 private:
  /// Takes the next block into the basis, and finds the raw one after it.
  void extend() {
    basis_.middleCols<lanczos_block>(size_) = next_;
    size_ += lanczos_block;
    mass_.multiply(next_, loads_);
    const Vectors column = inner_products(basis_.leftCols(size_), loads_, partition_);
    projected_.block(size_ - lanczos_block, 0, lanczos_block, size_) = column.transpose();
    solver_.apply(loads_, next_);
    // In exact arithmetic, only the last two blocks have a part in it.
    const int recent = std::min(size_, 2 * lanczos_block);
    combine(basis_.middleCols(size_ - recent, recent), Vectors(-column.bottomRows(recent)), next_,
            1);
  }

  /// Returns false if the raw block has lost its rank.
  bool orthonormalise() {
    deflate_(next_);
    solver_.matrix().multiply(next_, loads_);
    const Eigen::MatrixXd raw = inner_products(next_, loads_, partition_);
    gram_ = raw;
    if (size_ > 0) {
      const Vectors overlaps = inner_products(basis_.leftCols(size_), loads_, partition_);
      combine(basis_.leftCols(size_), Vectors(-overlaps), next_, 1);
      gram_ -= overlaps.transpose() * overlaps;
    }
    const auto [sizes, axes] = spectrum_of(gram_);
    if (!(sizes[0] > 1e-13 * raw.trace())) return false;
    combine(next_, Vectors(axes * sizes.cwiseSqrt().cwiseInverse().asDiagonal()), loads_);
    next_.swap(loads_);
    if (sizes[0] > 1e-4 * raw.trace()) return true;
    // Rounding has spoiled the smallest directions, so they need a second pass.
    const Eigen::MatrixXd first = gram_;
    const bool kept_rank = orthonormalise();
    gram_ = first;
    return kept_rank;
  }

  [[nodiscard]] double error_of(const Spectrum& ritz, int mode) const {
    const int i = size_ - 1 - mode;
    const Eigen::VectorXd last = ritz.vectors.col(i).tail<lanczos_block>() / ritz.values[i];
    return last.dot(gram_ * last);
  }

  [[nodiscard]] int accurate_modes(const Spectrum& ritz, double tolerance) const {
    int mode = 0;
    while (mode < count_ && ritz.values[size_ - 1 - mode] > 0 && error_of(ritz, mode) < tolerance)
      ++mode;
    return mode;
  }

  [[nodiscard]] bool is_complete(const Eigen::VectorXd& flexibilities) const {
    const Eigen::VectorXd wanted = flexibilities.tail(count_);
    for (int i = 0; i + lanczos_block <= count_; ++i)
      if (wanted[i + lanczos_block - 1] < 1.001 * wanted[i]) return false;
    return wanted[0] > 1e-7 * wanted[count_ - 1];
  }

  /// Ends the run, and first frees its work space.
  [[nodiscard]] Modes modes_of(const Spectrum& ritz) {
    next_.resize(0, 0);
    loads_.resize(0, 0);
    const auto found = std::min<Eigen::Index>(count_, (ritz.values.array() > 0).count());
    Modes modes{ritz.values.tail(found).reverse().cwiseInverse(), Vectors(basis_.rows(), found)};
    combine(basis_.leftCols(ritz.values.size()),
            Vectors(ritz.vectors.rightCols(found).rowwise().reverse() *
                    modes.eigenvalues.cwiseSqrt().asDiagonal()),
            modes.shapes);
    return modes;
  }

  Solver& solver_;
  const Mass& mass_;
  const Partition& partition_;
  Deflation deflate_;
  int count_;
  int size_ = 0;
  Vectors basis_;
  Eigen::MatrixXd projected_;  ///< The lower triangle of Vᵀ M V.
  Vectors next_;
  Vectors loads_;
  Eigen::MatrixXd gram_;  ///< Of the next block, before it was normalised.
};

}  // namespace

LanczosModes lanczos_modes(Solver& solver, const Mass& mass, const Vectors& rigid, int count,
                           double tolerance, int more_blocks) {
  return BlockLanczos(solver, mass, rigid, count, more_blocks).run(tolerance);
}

bool are_accurate(const Modes& modes, Solver& solver, const Mass& mass, double tolerance) {
  Vectors residuals, work;
  for (Eigen::Index first = 0; first < modes.shapes.cols(); first += lanczos_block) {
    const auto count = std::min<Eigen::Index>(lanczos_block, modes.shapes.cols() - first);
    const Eigen::VectorXd eigenvalues = modes.eigenvalues.segment(first, count);
    const Vectors shapes = modes.shapes.middleCols(first, count);
    solver.matrix().multiply(shapes, residuals);
    mass.multiply(shapes, work);
    residuals -= work * eigenvalues.asDiagonal();
    solver.apply(residuals, work);
    const Eigen::VectorXd energies =
        inner_products(residuals, work, solver.matrix().partition()).diagonal();
    if (!(energies.array() < tolerance * eigenvalues.array()).all()) return false;
  }
  return true;
}

}  // namespace fieldcast::fem
