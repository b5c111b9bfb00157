#pragma once

#include "fem/mesh/locator.hpp"
#include "fem/solid/errors/recovery.hpp"
#include "fem/solid/quantities.hpp"

namespace fieldcast::fem {

/// Where a quantity is read in one state of a solid, and how it answers to a small change of it.
struct OutputFunctional {
  /// Collective.
  OutputFunctional(const Quantity& quantity, const Solid& solid, const Locator& locator,
                   const Vectors& displacements);

  Location location;      ///< For an extreme, where that lies.
  Eigen::VectorXd sizes;  ///< For an extreme, the quantity's size at each node.
  /// The nodal forces whose work is the change. For a stress they give the mean over its cell.
  Vectors forces;
  Excitation excitation;  ///< Of the solution under those forces.
  Vectors lifting;        ///< For a reaction, the motion of the supports on which it does its work.
  Stress weights =
      Stress::Zero();     ///< For a stress or strain, its slope in each component of stress.
  double per_stress = 1;  ///< The quantity for each unit of stress.
  double typical = 0;     ///< The greatest displacement, or all the loads together.
};

}  // namespace fieldcast::fem
