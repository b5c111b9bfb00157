#pragma once

#include "rom/heat/histories.hpp"

namespace fieldcast::rom {

/// A `[reduced]` table of the type "stepping".
struct SteppingOptions {
  /// Also throws InputError for whatever in the model a stepping model cannot follow.
  SteppingOptions(const Study& study, fem::heat::ProblemFactory& bench);

  Driving driving;
  std::optional<double> tolerance;  ///< In kelvin.
  std::optional<int> lumps;
};

}  // namespace fieldcast::rom
