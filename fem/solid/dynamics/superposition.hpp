#pragma once

#include <memory>

#include "fem/algebra/basis.hpp"
#include "fem/algebra/solver.hpp"
#include "fem/solid/assembly.hpp"
#include "fem/solid/damping.hpp"
#include "fem/solid/dynamics/stepping.hpp"

namespace fieldcast::fem {

/// Loads of a few fixed shapes move a restrained body within a small space: their deflections,
/// those under the inertia of these, and so on. Once that space is large enough to hold the motion
/// to rounding, a step needs no solve. All calls are collective.
class Superposition {
 public:
  /// The body begins at rest at `start`. The references must outlive this.
  Superposition(const Matrices& matrices, const CoarseSpace& space, const SolverOptions& options,
                Damping damping, double duration, const Vectors& start);

  /// That many steps of that `length`, or null if no small space holds it. It must not outlive
  /// this, or the next call.
  [[nodiscard]] std::unique_ptr<Stepping> stepping(int steps, double length,
                                                   const StepLoads& loads);

 private:
  class Modes;
  class Replay;

  /// The amount of each load shape, with a column for each step. It may add shapes.
  [[nodiscard]] std::optional<Eigen::MatrixXd> resolve(int steps, const StepLoads& loads);
  /// False if there is nothing more to add.
  bool grow(int size);
  [[nodiscard]] Modes modes_of(int size, double length) const;
  [[nodiscard]] bool holds(const Eigen::MatrixXd& amounts, double length) const;

  const Matrices& matrices_;
  const Partition& partition_;
  Damping damping_;
  const Vectors& start_;
  Vectors held_;  ///< The load that holds the start.
  double shift_;
  Operator shifted_;  ///< The stiffness, plus `shift_` times the mass.
  Solver solver_;
  Vectors shapes_;  ///< Of the loads, orthonormal.
  Basis basis_;
  Vectors next_loads_;    ///< Whose deflections the basis gains next.
  Eigen::MatrixXd mass_;  ///< Between the basis' vectors, as a lower triangle.
};

}  // namespace fieldcast::fem
