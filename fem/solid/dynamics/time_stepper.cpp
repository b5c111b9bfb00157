#include "fem/solid/dynamics/time_stepper.hpp"

namespace fieldcast::fem {

// With d the change of displacement over a step h, and v' = 2 d / h - v:
//   M (v' - v) / h + C d / h + K (u + d / 2) = mean load.

TimeStepper::TimeStepper(const Matrices& matrices, const CoarseSpace& space,
                         const SolverOptions& options, Damping damping, double step, int steps)
    : matrices_(matrices),
      step_(step),
      stiffness_weight_(0.5 + damping.stiffness / step),
      effective_(
          matrices.mass().added_to_stiffness((2 / step + damping.mass) / step / stiffness_weight_),
          matrices.stiffness().partition()),
      solver_(effective_, space, Eigen::MatrixXd(6, 0), options, steps) {}

Motion TimeStepper::advance(const Motion& from, const Vectors& mean_load) {
  Vectors force;
  Vectors momentum;
  matrices_.stiffness().multiply(from.displacement, force);
  matrices_.mass().multiply(from.velocity, momentum);
  const Vectors load = (mean_load - force + 2 / step_ * momentum) / stiffness_weight_;
  Vectors change;
  if (solver_.exact())
    solver_.apply(load, change);
  else
    change = solver_.solve(load);
  return {from.displacement + change, 2 / step_ * change - from.velocity};
}

Vectors TimeStepper::between(const Motion& from, const Motion& to, double fraction) const {
  return from.displacement +
         fraction * step_ * (from.velocity + fraction / 2 * (to.velocity - from.velocity));
}

}  // namespace fieldcast::fem
