#pragma once

#include <memory>

#include "fem/algebra/basis.hpp"
#include "fem/algebra/solver.hpp"
#include "fem/solid/assembly.hpp"
#include "fem/solid/damping.hpp"
#include "fem/solid/dynamics/stepping.hpp"

namespace fieldcast::fem {

/// Mode superposition on load-dependent Ritz vectors (Wilson), for a restrained body whose loads
/// have a few fixed spatial shapes. Once the basis has converged, a time step needs no solve. All
/// calls are collective.
class Superposition {
 public:
  /// The body begins at rest at `start`. The references must outlive this.
  Superposition(const Matrices& matrices, const CoarseSpace& space, const Solid& solid,
                double duration, const Vectors& start);

  /// An integrator for `steps` steps of this `length`, or null if no small basis converges. It is
  /// valid until the next call, and must not outlive this.
  [[nodiscard]] std::unique_ptr<Stepping> stepping(int steps, double length,
                                                   const StepLoads& loads);

 private:
  class Modes;
  class Replay;

  /// The amplitude of each load shape, with a column for each step. It may add shapes.
  [[nodiscard]] std::optional<Eigen::MatrixXd> resolve(int steps, const StepLoads& loads);
  /// Extends the basis to `size` vectors. Returns false once the Krylov space is exhausted.
  bool grow(int size);
  [[nodiscard]] Modes modes_of(int size, double length) const;
  [[nodiscard]] bool has_converged(const Eigen::MatrixXd& amounts, double length) const;

  const Matrices& matrices_;
  const Partition& partition_;
  const Solid& solid_;
  const Vectors& start_;
  Vectors start_forces_;  ///< The internal force at `start_`.
  double shift_;
  Operator shifted_;  ///< The stiffness, plus `shift_` times the mass.
  Solver solver_;
  Vectors shapes_;  ///< The orthonormal load shapes.
  Basis basis_;
  Vectors next_loads_;    ///< The loads for the next Ritz vectors.
  Eigen::MatrixXd mass_;  ///< The projected mass, as a lower triangle.
};

}  // namespace fieldcast::fem
