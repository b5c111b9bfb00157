#pragma once

#include "fem/heat/problem.hpp"

namespace fieldcast::fem::heat {

class NewtonSolver;

/// Finds the steady state, from the guess in `state`. Returns the heat that passes through the
/// held nodes, whichever way.
double solve_steady(Problem& problem, State& state);

/// Steps of Kennedy and Carpenter's ESDIRK3(2)4L[2]SA: third order, and damping at any stiffness.
class ImplicitStepper {
 public:
  explicit ImplicitStepper(Problem& problem);
  ~ImplicitStepper();

  /// Fills in `next`, whose time is set, and returns the largest error estimated for a node.
  /// Loads are taken `instant` inside the step. Throws WorkError if the equations do not converge
  /// to within `tolerance`.
  double step(const State& before, const State& now, State& next, double instant, double tolerance);

 private:
  Problem& problem_;
  std::unique_ptr<NewtonSolver> newton_;
};

}  // namespace fieldcast::fem::heat
