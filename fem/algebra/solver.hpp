#pragma once

#include <functional>
#include <optional>

#include "fem/algebra/coarse_space.hpp"
#include "fem/algebra/inverse.hpp"
#include "fem/algebra/solver_options.hpp"

namespace fieldcast::fem {

/// The inverse of a stiffness matrix, by the method that suits its size, its shape and the memory
/// at hand. All calls are collective.
class Solver : public Inverse {
 public:
  /// `matrix` and `space` must outlive this. `free_motions` span the null space, as combinations of
  /// the six rigid-body modes. `repeats` is the expected number of solves. A factor of more
  /// than `most_exact` entries is rounded.
  Solver(const Operator& matrix, const CoarseSpace& space, const Eigen::MatrixXd& free_motions,
         SolverOptions options, int repeats = 1, double most_exact = HUGE_VAL);

  /// Applies the factorisation, or one multigrid cycle.
  void apply(const Vectors& loads, Vectors& result) override;

  /// Overrides for one solve.
  struct Variation {
    /// A nearby matrix to solve with, for which this solver is the preconditioner.
    std::function<void(const Vectors&, Vectors&)> matrix;
    Vectors guess;
    double tolerance = 0;
  };
  /// The displacement under one load, to the tolerance.
  [[nodiscard]] Vectors solve(const Vectors& load) { return solve(load, Variation()); }
  [[nodiscard]] Vectors solve(const Vectors& load, const Variation& variation);
  /// The displacements under each column of `loads`, to `tolerance` or better.
  [[nodiscard]] Vectors solve_each(const Vectors& loads, double tolerance);

  /// Call this while an iteration has not converged, with its `effort` so far in typical solves.
  /// Switches to the direct method once that would have been cheaper. Throws WorkError if the
  /// effort is excessive.
  void check_progress(double effort);

  /// Whether the method is a factorisation, rather than multigrid.
  [[nodiscard]] bool direct() const { return direct_; }
  /// Whether that factor is Storage::rounded.
  [[nodiscard]] bool rounded() const { return rounded_; }
  /// Whether apply() needs no iteration around it.
  [[nodiscard]] bool exact() const {
    return factorised() &&
           !(matrix_.low_rank().prestressed && matrix_.low_rank().restrained.cols() > 0);
  }
  [[nodiscard]] const Operator& matrix() const { return matrix_; }
  [[nodiscard]] const CoarseSpace& space() const { return space_; }
  [[nodiscard]] const SolverOptions& options() const { return options_; }
  [[nodiscard]] const Partition& coarse_partition() const { return coarse_partition_; }
  /// The inverse of the matrix's sparse part on the coarse space.
  [[nodiscard]] Inverse& coarse_inverse();

 private:
  /// A user's options may replace PETSc's factorisation with something inexact.
  [[nodiscard]] bool factorised() const {
    return direct_ && !rounded_ && options_.petsc_options.empty();
  }
  [[nodiscard]] bool linear() const { return space_.size() == matrix_.partition().count(); }
  [[nodiscard]] Inverse& inverse() { return linear() ? coarse_inverse() : *fine_; }
  /// What factorising would cost, in usual multigrid solves. Infinite if it is not allowed.
  [[nodiscard]] double direct_effort();
  void use_direct();
  void use_two_levels();

  const Operator& matrix_;
  const CoarseSpace& space_;
  SolverOptions options_;
  Partition coarse_partition_;
  Eigen::MatrixXd free_motions_;  ///< The null space of the sparse part.
  std::vector<int> coarse_pins_;
  std::optional<Elimination> elimination_;
  double most_exact_;
  bool direct_ = false;
  bool rounded_ = false;
  std::unique_ptr<Inverse> coarse_;
  std::unique_ptr<Inverse> fine_;
  std::unique_ptr<Inverse> whole_;  ///< Includes the low-rank part, if there is one.
};

}  // namespace fieldcast::fem
