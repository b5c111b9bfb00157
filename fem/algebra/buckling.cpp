#include "fem/algebra/basis.hpp"
#include "fem/algebra/lanczos.hpp"
#include "fem/algebra/spectrum.hpp"

namespace fieldcast::fem {
namespace {

/// Buckling is sought up to this many times the factor at which the reversed loads would buckle.
constexpr double most_over_reversed = 1e5;

[[noreturn]] void refuse_stable(double reversed) {
  if (!std::isfinite(reversed))
    throw WorkError(
        "the loads stress nothing that could buckle. Check their size and their place.");
  throw WorkError(
      "the loads do not buckle the structure at any factor up to {:.3g}. Reversed, they would, at "
      "about {:.3g}. Check their signs.",
      most_over_reversed * reversed, reversed);
}

/// For a model that is too small for a Krylov method.
Modes dense_buckling_modes(Solver& solver, const Mass& softening, int count) {
  const auto& partition = solver.matrix().partition();
  Vectors forces;
  softening.multiply(
      partition.share_of(Vectors::Identity(3 * partition.count(), 3 * partition.count())), forces);
  Basis basis(solver.matrix(), Vectors(forces.rows(), 0));
  const Vectors deflections = solver.solve_each(forces, solver.options().tolerance);
  for (int pass = 0; pass < 2; ++pass) basis.extend(deflections);
  if (basis.size() == 0) refuse_stable(HUGE_VAL);
  softening.multiply(basis.vectors(), forces);
  const auto [inverses, mixtures] = spectrum_of(inner_products(basis.vectors(), forces, partition));
  const double least = std::max(-inverses[0] / most_over_reversed, 1e-9 * inverses.maxCoeff());
  const auto found = std::min<Eigen::Index>(count, (inverses.array() > least).count());
  if (found == 0) refuse_stable(-1 / inverses[0]);
  Modes modes{inverses.tail(found).reverse().cwiseInverse(), Vectors(forces.rows(), found)};
  combine(basis.vectors(),
          Vectors(mixtures.rightCols(found).rowwise().reverse() *
                  modes.eigenvalues.cwiseSqrt().asDiagonal()),
          modes.shapes);
  return modes;
}

/// The stiffness under a `shift` times the loads. Its Cholesky factor proves that no load factor
/// lies below that shift, and spreads out those just above it.
class ShiftedSolver {
 public:
  ShiftedSolver(Solver& unshifted, const Mass& softening)
      : unshifted_(unshifted), softening_(softening) {}

  [[nodiscard]] double shift() const { return shift_; }
  [[nodiscard]] Solver& solver() { return solver_ ? *solver_ : unshifted_; }

  /// Moves up to `wanted`, or as near as it can. A shift that fails lowers `ceiling`.
  void raise(double wanted, double& ceiling) {
    for (int attempt = 0; attempt < 6; ++attempt) {
      if (try_shift(wanted)) return;
      ceiling = wanted;
      wanted = shift_ + (wanted - shift_) * (attempt == 0 ? 0.8 : 0.3);
    }
    if (shift_ > 0 && try_shift(shift_)) return;
    solver_.reset();
    shift_ = 0;
  }

 private:
  bool try_shift(double shift) try {
    solver_.reset();
    auto options = unshifted_.options();
    options.method = SolverOptions::Method::direct;
    solver_.emplace(matrix_.emplace(softening_.added_to_stiffness(-shift)), unshifted_.space(),
                    Eigen::MatrixXd(6, 0), options);
    // The low-rank part is examined only by a solve.
    Vectors response;
    solver_->apply(Vectors::Zero(3 * matrix_->partition().owned(), 1), response);
    shift_ = shift;
    return true;
  } catch (const NotPositiveDefinite&) {
    return false;
  }

  Solver& unshifted_;
  const Mass& softening_;
  double shift_ = 0;
  std::optional<Operator> matrix_;
  std::optional<Solver> solver_;
};

}  // namespace

Modes buckling_modes(Solver& solver, const Mass& softening, int count, int required) {
  const auto& partition = solver.matrix().partition();
  if (partition.count() < 50 + 10 * count) return dense_buckling_modes(solver, softening, count);
  const Vectors none(3 * partition.owned(), 0);
  const double tolerance = solver.options().tolerance;
  Vectors forces;
  softening.multiply(partition.noise(1), forces);
  if (partition.sum(forces.squaredNorm()) == 0) refuse_stable(HUGE_VAL);
  // Without the low-rank springs that hold a body, no shifted matrix could be factorised.
  if (!solver.exact() || solver.matrix().low_rank().restrained.cols() > 0)
    return lowest_modes(solver, softening, none, count, {}, tolerance);

  ShiftedSolver shifted(solver, softening);
  double reversed = HUGE_VAL;
  double ceiling = HUGE_VAL;  // On the lowest factor.
  for (int round = 0, near = 0;; ++round) {
    // The tolerance is relative to a factor's distance from the shift.
    const double allowed =
        std::min(1e-5, tolerance / std::max(1e-4, 1 - shifted.shift() / ceiling));
    auto [modes, converged, accurate, most_negative] =
        lanczos_modes(shifted.solver(), softening, none, count, allowed, round == 0 ? 2 : 12);
    if (round == 0 && most_negative < 0) reversed = -1 / most_negative;
    if (modes.eigenvalues.size() > 0)
      ceiling = std::min(ceiling, shifted.shift() + modes.eigenvalues[0]);

    const double reached = std::max(shifted.shift(), std::isfinite(reversed) ? reversed : ceiling);
    if (ceiling > 30 * reached && !converged) {
      if (reached >= most_over_reversed * reversed || round > 12) refuse_stable(reversed);
      shifted.raise(std::min(20 * reached, most_over_reversed * reversed), ceiling);
      continue;
    }
    // Eight modes that are all but equal need another method, and not another shift.
    if (!converged && accurate < count && std::isfinite(ceiling) &&
        near < (accurate < required ? 3 : 1)) {
      shifted.raise(ceiling - (ceiling - shifted.shift()) * (near++ == 0 ? 0.02 : 0.1), ceiling);
      continue;
    }
    if (accurate < required || (!converged && accurate >= 8)) {
      accurate = std::max(accurate, required);
      modes = lowest_modes(
          shifted.solver(), softening, none, accurate,
          modes.shapes.leftCols(std::min<Eigen::Index>(accurate, modes.shapes.cols())), allowed);
    }
    if (solver.options().petsc)
      modes = slepc_buckling_modes(shifted.solver(), softening, accurate, allowed);
    return {modes.eigenvalues.head(accurate).array() + shifted.shift(),
            modes.shapes.leftCols(accurate)};
  }
}

}  // namespace fieldcast::fem
