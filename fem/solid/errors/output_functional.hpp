#pragma once

#include "fem/mesh/locator.hpp"
#include "fem/solid/errors/recovery.hpp"
#include "fem/solid/quantities.hpp"

namespace fieldcast::fem {

/// An output linearised about one displacement field, which gives the load of its adjoint problem.
struct OutputFunctional {
  OutputFunctional(const Quantity& quantity, const Solid& solid, const Locator& locator,
                   const Vectors& displacements);

  bool of_section;             ///< See Quantity.
  Location location;           ///< Where the output is read, or where its extreme lies.
  Eigen::VectorXd sizes;       ///< For an extreme, the quantity's size at each node.
  std::vector<bool> readable;  ///< For a stress, the cells that it is read in.
  /// The adjoint's nodal loads. For a solid's stress, they give its mean over the cell.
  Vectors forces;
  Excitation excitation;  ///< What else acts in the adjoint problem.
  Vectors lifting;        ///< For a reaction, the adjoint's prescribed support motion.
  /// For a section's force: see SectionCut::counted_cells() and SectionCut::doubts().
  Eigen::VectorXd counted;
  Eigen::VectorXd doubts;
  Stress weights = Stress::Zero();  ///< The gradient by stress component.
  double per_stress = 1;            ///< The output per unit stress.
  double jump = 0;                  ///< See StressGauge::Reading.
  double typical = 0;               ///< The output's scale: peak displacement or total load.

 private:
  void linearise_reaction(const Quantity& quantity, const Solid& solid,
                          const Vectors& displacements);
  void linearise_stress(const Quantity& quantity, const Solid& solid, const StressGauge& gauge,
                        const Vectors& displacements);
};

}  // namespace fieldcast::fem
