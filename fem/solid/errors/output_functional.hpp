#pragma once

#include "fem/mesh/locator.hpp"
#include "fem/solid/errors/recovery.hpp"
#include "fem/solid/quantities.hpp"

namespace fieldcast::fem {

/// An output linearised about one displacement field, which gives the load of its adjoint problem.
struct OutputFunctional {
  OutputFunctional(const Quantity& quantity, const Solid& solid, const Locator& locator,
                   const Vectors& displacements);

  Location location;      ///< Where the output is read, or where its extreme lies.
  Eigen::VectorXd sizes;  ///< For an extreme, the quantity's size at each node.
  /// The adjoint's nodal loads. For a stress, they give its mean over the cell.
  Vectors forces;
  Excitation excitation;            ///< What else acts in the adjoint problem.
  Vectors lifting;                  ///< For a reaction, the adjoint's prescribed support motion.
  Stress weights = Stress::Zero();  ///< The gradient by stress component.
  double per_stress = 1;            ///< The output per unit stress.
  double typical = 0;               ///< The output's scale: peak displacement or total load.
};

}  // namespace fieldcast::fem
