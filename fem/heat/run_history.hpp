#pragma once

#include "fem/heat/problem.hpp"

namespace fieldcast::fem::heat {

/// The history that a run took, from which its errors are estimated.
struct RunHistory {
  struct Step {
    double time;                   ///< At its end. The first is the start, at zero.
    double error;                  ///< In kelvin, as the step's own control estimated it.
    std::vector<double> readings;  ///< What each gauge showed when it was last read.
  };

  std::vector<Step> steps;
  State last;
  Range seen;  ///< The temperatures that the body had, without their overshoots.
  std::vector<double> outputs;
};

}  // namespace fieldcast::fem::heat
