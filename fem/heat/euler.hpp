#pragma once

#include "fem/heat/narrow_loads.hpp"
#include "fem/heat/newton_solver.hpp"

namespace fieldcast::fem::heat {

/// Backward Euler steps between given times. They are crude, but their error is much the same on
/// any two meshes, and so drops out of the difference. A steady body takes one step, to time zero.
/// Its calls are collective.
class EulerStepper {
 public:
  struct Solution {
    State state;
    std::vector<double> stored;  ///< The enthalpy stored at each owned node.
    double gross_flow = 0;       ///< Half the sum of the absolute nodal heat flows.
    double gross_heat = 0;       ///< The time integral of gross_flow.
  };

  EulerStepper(Problem& problem, NewtonSolver::Accuracy accuracy)
      : problem_(problem), newton_(problem, accuracy) {}

  [[nodiscard]] Solution start(std::vector<double> temperature, double instant);
  /// Loads are taken `instant` before `time`, and `peaks` add to them. Throws WorkError if Newton's
  /// method does not get from `guess` to within `tolerance`.
  [[nodiscard]] Solution step(const Solution& now, double time, double instant,
                              std::vector<double> guess, double tolerance,
                              std::span<const NarrowLoads::Peak> peaks = {});

 private:
  Problem& problem_;
  NewtonSolver newton_;
};

}  // namespace fieldcast::fem::heat
