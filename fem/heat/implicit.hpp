#pragma once

#include "fem/heat/problem.hpp"

namespace fieldcast::fem::heat {

/// Finds the steady state from the guess in `state`. Returns the sum of the absolute reaction flows
/// at the Dirichlet nodes.
double solve_steady(Problem& problem, State& state);

/// Takes steps with PETSc's TSARKIMEX3, fully implicit. That is Kennedy and Carpenter's
/// ESDIRK3(2)4L[2]SA method, which is third-order and L-stable.
class ImplicitStepper {
 public:
  explicit ImplicitStepper(Problem& problem);
  ~ImplicitStepper();

  /// Fills in `next`, whose time is set, and returns the largest error estimated for a node.
  /// Loads are taken `instant` inside the step. Throws WorkError if the equations do not converge
  /// to within `tolerance`.
  double step(const State& before, const State& now, State& next, double instant, double tolerance);

 private:
  class Integrator;
  std::unique_ptr<Integrator> integrator_;
};

}  // namespace fieldcast::fem::heat
