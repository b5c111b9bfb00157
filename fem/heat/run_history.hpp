#pragma once

#include "fem/heat/problem.hpp"

namespace fieldcast::fem::heat {

/// The history that a run took, from which its errors are estimated.
struct RunHistory {
  struct Step {
    double time;                   ///< The end of the step. The first entry is at time zero.
    double error;                  ///< In kelvin, as the step's own control estimated it.
    std::vector<double> readings;  ///< What each monitor showed when it was last read.
  };

  std::vector<Step> steps;
  State last;
  Range seen;  ///< The range of temperatures, clamped to the physical bounds.
  std::vector<double> outputs;
};

}  // namespace fieldcast::fem::heat
