#pragma once

#include "fem/algebra/solver.hpp"
#include "fem/solid/assembly.hpp"
#include "fem/solid/damping.hpp"

namespace fieldcast::fem {

/// This rank's share of the unknowns and their rates.
struct Motion {
  Vectors displacement;
  Vectors velocity;
};

/// Newmark's average-acceleration rule: stable for any step, of second order, and with no damping
/// of its own. Written for the mean load over a step, it keeps every impulse whole. Collective.
class TimeStepper {
 public:
  /// The matrices and the space must outlive this.
  TimeStepper(const Matrices& matrices, const CoarseSpace& space, const SolverOptions& options,
              Damping damping, double step, int steps);

  [[nodiscard]] Motion advance(const Motion& from, const Vectors& mean_load);

  /// The displacement a `fraction` of the way through a step, as the rule has it.
  [[nodiscard]] Vectors between(const Motion& from, const Motion& to, double fraction) const;

 private:
  const Matrices& matrices_;
  double step_;
  double stiffness_weight_;
  Operator effective_;
  Solver solver_;
};

}  // namespace fieldcast::fem
