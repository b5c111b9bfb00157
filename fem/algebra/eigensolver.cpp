#include "fem/algebra/eigensolver.hpp"

#include "fem/algebra/deflation.hpp"
#include "fem/algebra/spectrum.hpp"

namespace fieldcast::fem {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The block size is a multiple of this, to suit SIMD instructions.
constexpr int panel = 8;
constexpr double usual_block_iterations = 8;

/// The stiffness and mass, projected on a small basis.
struct Projection {
  MatrixXd stiffness;
  MatrixXd mass;

  [[nodiscard]] Projection on(const MatrixXd& vectors) const {
    return {vectors.transpose() * stiffness * vectors, vectors.transpose() * mass * vectors};
  }
};

/// Orthonormalises `vectors` in the inner product `gram`, and drops the linearly dependent ones.
MatrixXd orthonormal(const MatrixXd& gram, const MatrixXd& vectors) {
  if (vectors.cols() == 0) return vectors;
  const auto parts = spectrum_of(vectors.transpose() * gram * vectors);
  const VectorXd& sizes = parts.values;
  // Rounding makes some eigenvalues slightly negative, especially for a slender body.
  if (!(sizes[0] > -0.5)) throw NotPositiveDefinite();
  const auto kept = (sizes.array() > std::max(1e-9, -4 * sizes[0])).count();
  return vectors * parts.vectors.rightCols(kept) *
         sizes.tail(kept).cwiseSqrt().cwiseInverse().asDiagonal();
}

/// The `count` lowest Ritz vectors, normalised by stiffness, and zero columns if the basis has too
/// few. Dropping dependent vectors never favours later ones over the first `count`.
MatrixXd rayleigh_ritz(const Projection& projection, int count) {
  const MatrixXd& gram = projection.stiffness;
  const auto sizes = gram.diagonal().array().abs();
  const MatrixXd unit = VectorXd((sizes > 0).select(sizes.rsqrt(), 0)).asDiagonal();
  const MatrixXd old = orthonormal(gram, unit.leftCols(count));
  MatrixXd fresh = unit.rightCols(gram.cols() - count);
  fresh = orthonormal(gram, fresh - old * (old.transpose() * gram * fresh));
  MatrixXd basis(gram.rows(), old.cols() + fresh.cols());
  basis << old, fresh;

  MatrixXd modes = MatrixXd::Zero(gram.rows(), count);
  const auto found = std::min<Eigen::Index>(count, basis.cols());
  if (found == 0) return modes;
  const auto flexibility = spectrum_of(basis.transpose() * projection.mass * basis);
  modes.leftCols(found) = basis * flexibility.vectors.rightCols(found).rowwise().reverse();
  return modes;
}

VectorXd column_products(const Vectors& a, const Vectors& b, const Partition& partition) {
  Eigen::RowVectorXd sums = Eigen::RowVectorXd::Zero(a.cols());
  for (Eigen::Index row = 0; row < a.rows(); ++row) sums += a.row(row).cwiseProduct(b.row(row));
  return partition.sum(sums);
}

/// LOBPCG, on the basis [X P W] of iterates, search directions and preconditioned residuals.
/// Converged leading panels of X are soft-locked: they stay in the basis without a P or a W.
class BlockIteration {
 public:
  BlockIteration(Solver& solver, const Mass& mass, const Vectors& rigid, int count)
      : solver_(solver),
        mass_(mass),
        partition_(solver.matrix().partition()),
        rigid_(rigid),
        remove_rigid_motion_(rigid, mass, partition_),
        count_(count),
        width_((count + 2 + count / 5 + panel - 1) / panel * panel) {}

  Modes run(const Vectors& guess, double tolerance) {
    start(guess);
    for (int iteration = 1;; ++iteration) {
      const VectorXd errors = correct();
      int converged = 0;
      while (converged < count_ && errors[converged] < tolerance) ++converged;
      // The first guard vector starts at random, so its convergence shows that no mode was missed.
      if (converged == count_ && errors[count_] < 1e-2) return lowest(count_);
      if (const int apart = modes_far_below(converged, errors); apart > 0)
        return deflated(apart, tolerance);
      advance(std::max(locked_, converged / panel * panel));
      solver_.check_progress(iteration / usual_block_iterations);
    }
  }

 private:
  /// The number of converged modes that lie so far below the rest, as under a heavy mass, that
  /// their rounding errors would appear as spurious modes.
  [[nodiscard]] int modes_far_below(int converged, const VectorXd& errors) const {
    constexpr double least_gap = 30, least_span = 1e7;
    for (int low = converged; low > 0; --low)
      if (errors[low] < 0.5 && eigenvalues_[low] > least_gap * eigenvalues_[low - 1] &&
          eigenvalues_[count_] > least_span * eigenvalues_[low - 1])
        return low;
    return 0;
  }

  /// Deflates the lowest `apart` modes like rigid-body modes, and then solves for the rest.
  [[nodiscard]] Modes deflated(int apart, double tolerance) {
    Modes modes = lowest(apart);
    const int left = count_ - apart;
    if (left == 0) return modes;
    Vectors known(x_.rows(), rigid_.cols() + apart);
    if (rigid_.cols() > 0) known.leftCols(rigid_.cols()) = rigid_;
    known.rightCols(apart) = modes.shapes;
    const Modes rest =
        BlockIteration(solver_, mass_, known, left).run(x_.middleCols(apart, left), tolerance);
    modes.eigenvalues.conservativeResize(count_);
    modes.eigenvalues.tail(left) = rest.eigenvalues;
    modes.shapes.conservativeResize(Eigen::NoChange, count_);
    modes.shapes.rightCols(left) = rest.shapes;
    return modes;
  }

  void multiply(const Vectors& vectors) {
    solver_.matrix().multiply(vectors, forces_);
    mass_.multiply(vectors, momenta_);
  }

  /// Sets X to the lowest Ritz vectors of `vectors`, and returns whether there were enough.
  bool take_modes_of(const Vectors& vectors) {
    multiply(vectors);
    const Projection whole{inner_products(vectors, forces_, partition_),
                           inner_products(vectors, momenta_, partition_)};
    const MatrixXd modes = rayleigh_ritz(whole, width_);
    projection_ = whole.on(modes);
    forces_.resize(vectors.rows(), width_);
    combine(vectors, Vectors(modes), forces_);
    x_.swap(forces_);
    return !modes.col(std::min(count_, width_ - 1)).isZero(0);
  }

  void start(const Vectors& guess) {
    Vectors seeds = partition_.noise(width_);
    seeds.leftCols(guess.cols()) = guess;
    remove_rigid_motion_(seeds);
    mass_.multiply(seeds, momenta_);
    const Eigen::ArrayXd sizes = column_products(momenta_, momenta_, partition_);
    momenta_ *= VectorXd((sizes > 0).select(sizes.rsqrt(), 0)).asDiagonal();
    solver_.apply(momenta_, x_);
    remove_rigid_motion_(x_);
    // If one mode lies far below the rest, it dominates every vector after the solve.
    if (!take_modes_of(x_)) {
      Vectors both(x_.rows(), 2 * width_);
      both.leftCols(width_) = x_;
      if (x_.rows() > 0) both.rightCols(width_) = seeds;  // A rank may own no rows.
      take_modes_of(both);
    }
    p_.resize(x_.rows(), 0);
    eigenvalues_.resize(width_);
  }

  /// Sets W to the preconditioned residuals, and returns each eigenvalue's estimated error.
  VectorXd correct() {
    const int active = width_ - locked_;
    if (locked_ > 0) w_ = x_.rightCols(active);
    const Vectors& modes = locked_ > 0 ? w_ : x_;
    multiply(modes);
    refresh(locked_, {&x_, &p_});
    const VectorXd stiffness = projection_.stiffness.diagonal().segment(locked_, active);
    const VectorXd mass = projection_.mass.diagonal().segment(locked_, active);
    eigenvalues_.tail(active) = (mass.array() > 0).select(stiffness.cwiseQuotient(mass), 0);
    forces_ -= momenta_ * eigenvalues_.tail(active).asDiagonal();

    solver_.apply(forces_, w_);
    remove_rigid_motion_(w_);
    VectorXd errors = VectorXd::Zero(width_);
    errors.tail(active) = column_products(forces_, w_, partition_).cwiseAbs();
    return errors;
  }

  /// Updates the projected matrices from `column` on, with the vectors last multiplied.
  void refresh(Eigen::Index column, std::initializer_list<const Vectors*> basis) {
    const auto enter = [&](MatrixXd& gram, const Vectors& products) {
      Eigen::Index row = 0;
      for (const auto* vectors : basis) {
        const MatrixXd block = inner_products(*vectors, products, partition_);
        gram.block(row, column, block.rows(), block.cols()) = block;
        gram.block(column, row, block.cols(), block.rows()) = block.transpose();
        row += block.rows();
      }
    };
    enter(projection_.stiffness, forces_);
    enter(projection_.mass, momenta_);
  }

  void advance(int locked) {
    const auto known = x_.cols() + p_.cols();
    const auto size = known + w_.cols();
    projection_.stiffness.conservativeResize(size, size);
    projection_.mass.conservativeResize(size, size);
    multiply(w_);
    refresh(known, {&x_, &p_, &w_});

    locked_ = locked;
    const int active = width_ - locked_;
    const Vectors modes = rayleigh_ritz(projection_, width_);
    MatrixXd next(size, width_ + active);
    next << modes, modes.rightCols(active);
    next.topRightCorner(width_, active).setZero();
    projection_ = projection_.on(next);

    Vectors& steps = forces_;
    steps.resize(x_.rows(), width_);
    combine(w_, modes.bottomRows(w_.cols()), steps);
    combine(p_, modes.middleRows(width_, p_.cols()), steps, 1);
    p_ = steps.rightCols(active);
    combine(x_, modes.topRows(width_), steps, 1);
    x_.swap(steps);
  }

  [[nodiscard]] Modes lowest(int count) const {
    const VectorXd mass = projection_.mass.diagonal().head(count);
    if (const auto found = (mass.array() > 0).count(); found < count)
      throw WorkError("the mesh has only {} elastic modes, and {} are needed. Use a finer mesh.",
                      found, count);
    return {projection_.stiffness.diagonal().head(count).cwiseQuotient(mass),
            x_.leftCols(count) * mass.cwiseSqrt().cwiseInverse().asDiagonal()};
  }

  Solver& solver_;
  const Mass& mass_;
  const Partition& partition_;
  const Vectors& rigid_;
  Deflation remove_rigid_motion_;
  int count_;
  int width_;
  int locked_ = 0;
  Vectors x_;
  Vectors p_;
  Vectors w_;
  Vectors forces_;   ///< The stiffness times the vectors last multiplied.
  Vectors momenta_;  ///< The mass times the same vectors.
  Projection projection_;
  VectorXd eigenvalues_;
};

}  // namespace

Modes lowest_modes(Solver& solver, const Mass& mass, const Vectors& rigid, int count,
                   const Vectors& guess, double tolerance) {
  return BlockIteration(solver, mass, rigid, count).run(guess, tolerance);
}

}  // namespace fieldcast::fem
