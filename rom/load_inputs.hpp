#pragma once

#include "fem/solid/quantities.hpp"
#include "runtime/parametric/variables.hpp"

namespace fieldcast::rom {

/// A study's inputs, split into those that only scale loads and those that a reduction must fix.
struct LoadInputs {
  std::vector<Input> loads;
  std::vector<Input> fixed;
  Variables formulas;  ///< Load factors as formulas of `loads`; empty if the loads are linear.
  /// This rank's rows of the force per unit of each formula (or of each load input, if there are no
  /// formulas). The last column is the constant force.
  fem::Vectors patterns;
  Eigen::Matrix3Xd gravities;  ///< The gravity vector that belongs to each pattern.
};

/// Throws InputError unless the solid's loads are steady, and linear in at least one input.
/// Collective.
[[nodiscard]] LoadInputs find_load_inputs(const fem::Solid& solid,
                                          std::span<const fem::Quantity> quantities);

/// Like find_load_inputs(), but a load may be any formula of the inputs times a fixed pattern.
[[nodiscard]] LoadInputs separate_loads(const fem::Solid& solid,
                                        std::span<const fem::Quantity> quantities);

}  // namespace fieldcast::rom
