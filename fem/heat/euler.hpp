#pragma once

#include "fem/heat/narrow_loads.hpp"
#include "fem/heat/newton_solver.hpp"

namespace fieldcast::fem::heat {

/// Backward Euler steps between given times. They are crude, but their error is much the same on
/// any two meshes, and so drops out of the difference. A steady body takes one step, to time zero.
/// Its calls are collective.
class EulerStepper {
 public:
  struct Level {
    State state;
    std::vector<double> stored;  ///< The heat in the owned nodes.
    double gross_flow = 0;       ///< Half of all that enters and leaves, node by node.
    double gross_heat = 0;       ///< Its integral over time.
  };

  EulerStepper(Problem& problem, NewtonSolver::Accuracy accuracy)
      : problem_(problem), newton_(problem, accuracy) {}

  [[nodiscard]] Level start(std::vector<double> temperature, double instant);
  /// Loads are taken `instant` before `time`, and `peaks` add to them. Throws WorkError if Newton's
  /// method does not get from `guess` to within `tolerance`.
  [[nodiscard]] Level step(const Level& now, double time, double instant, std::vector<double> guess,
                           double tolerance, std::span<const NarrowLoads::Peak> peaks = {});

 private:
  Problem& problem_;
  NewtonSolver newton_;
};

}  // namespace fieldcast::fem::heat
