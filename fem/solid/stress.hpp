#pragma once

#include "fem/mesh/locator.hpp"
#include "fem/solid/solid.hpp"

/// Stresses recovered from nodal displacements. Each cell's are fitted by a linear field, which is
/// more accurate than their values at its nodes, and those are averaged within each material.
namespace fieldcast::fem {

/// The components xx, yy, zz, xy, yz, xz.
using Stress = Vector6;

[[nodiscard]] double von_mises(const Stress& stress);

/// A row for each node. On a material interface, the higher von Mises stress is kept. Collective.
[[nodiscard]] RowMatrix nodal_stresses(const Solid& solid, const Vectors& displacements);

/// The stress at one point, from the cells around it alone. The solid must outlive it.
class StressGauge {
 public:
  StressGauge(const Solid& solid, const Location& location);

  [[nodiscard]] Stress operator()(const Vectors& displacements) const;
  /// Six columns of nodal forces, whose work on a displacement field gives the six stress
  /// components, without thermal strain.
  [[nodiscard]] Vectors forces() const;

 private:
  const Solid& solid_;
  std::vector<std::pair<int, Eigen::VectorXd>> weights_;  ///< Nodal weights, by cell.
};

}  // namespace fieldcast::fem
