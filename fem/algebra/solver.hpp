#pragma once

#include <optional>

#include "fem/algebra/coarse_space.hpp"
#include "fem/algebra/inverse.hpp"
#include "fem/algebra/solver_options.hpp"

namespace fieldcast::fem {

/// The inverse of a stiffness matrix, by the method that suits its size, its shape and the memory
/// at hand. All calls are collective.
class Solver : public Inverse {
 public:
  /// `matrix` and `space` must outlive this. `free_motions` are those without stiffness, as
  /// combinations of the six rigid motions. `solves` is about how many loads it will be used for.
  Solver(const Operator& matrix, const CoarseSpace& space, const Eigen::MatrixXd& free_motions,
         SolverOptions options, int solves);

  /// The inverse as it stands: exact, or one multigrid cycle.
  void apply(const Vectors& loads, Vectors& result) override { inverse().apply(loads, result); }

  /// The displacement under one load, to the tolerance.
  [[nodiscard]] Vectors solve(const Vectors& load);

  /// To be called after each iteration that has not converged. Changes to the direct method, and
  /// returns true, when multigrid has taken too long. Throws WorkError if nothing more can be done.
  bool persist(int iterations);

  /// Whether apply() needs no iteration around it.
  [[nodiscard]] bool exact() const { return direct_ && options_.petsc_options.empty(); }
  [[nodiscard]] const Operator& matrix() const { return matrix_; }
  [[nodiscard]] const CoarseSpace& space() const { return space_; }
  [[nodiscard]] const SolverOptions& options() const { return options_; }
  [[nodiscard]] const Partition& coarse_partition() const { return coarse_partition_; }
  /// The inverse of the matrix on the coarse space.
  [[nodiscard]] Inverse& coarse_inverse();

 private:
  [[nodiscard]] bool linear() const { return space_.size() == matrix_.partition().count(); }
  [[nodiscard]] Inverse& inverse() { return linear() ? coarse_inverse() : *fine_; }
  [[nodiscard]] bool factor_fits();
  void use_direct();

  const Operator& matrix_;
  const CoarseSpace& space_;
  SolverOptions options_;
  int solves_;
  Partition coarse_partition_;
  std::vector<int> coarse_pins_;
  std::optional<Elimination> elimination_;
  bool direct_ = false;
  std::unique_ptr<Inverse> coarse_;
  std::unique_ptr<Inverse> fine_;
};

}  // namespace fieldcast::fem
