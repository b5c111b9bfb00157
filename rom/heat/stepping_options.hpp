#pragma once

#include "rom/heat/histories.hpp"

namespace fieldcast::rom {

/// A `[reduced]` table of the type "stepping".
struct SteppingOptions {
  /// Throws InputError if the model has a feature that a stepping model cannot represent.
  SteppingOptions(const Study& study, fem::heat::ProblemFactory& factory);

  Excitation excitation;
  std::optional<double> tolerance;  ///< In kelvin.
  std::optional<int> aggregates;
};

}  // namespace fieldcast::rom
