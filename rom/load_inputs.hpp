#pragma once

#include "fem/solid/quantities.hpp"
#include "runtime/parametric/variables.hpp"

namespace fieldcast::rom {

/// A study's inputs, sorted into those that only scale its loads and those that do more.
struct LoadInputs {
  std::vector<Input> loads;
  std::vector<Input> fixed;
  Variables formulas;  ///< Of `loads`. None where the forces are linear in those themselves.
  /// This rank's share of the forces under a unit of each formula, or else of each load, and last
  /// of those that are left when all are zero.
  fem::Vectors patterns;
  Eigen::Matrix3Xd gravities;  ///< That of each pattern.
};

/// Throws InputError unless the solid's loads are steady, and linear in at least one input.
/// Collective.
[[nodiscard]] LoadInputs find_load_inputs(const fem::Solid& solid,
                                          std::span<const fem::Quantity> quantities);

/// The same for loads that may be any formulas of the inputs, each times a fixed pattern.
[[nodiscard]] LoadInputs separate_loads(const fem::Solid& solid,
                                        std::span<const fem::Quantity> quantities);

}  // namespace fieldcast::rom
