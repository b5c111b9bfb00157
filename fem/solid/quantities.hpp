#pragma once

#include <functional>

#include "fem/mesh/paraview.hpp"
#include "fem/solid/stress.hpp"

namespace fieldcast::fem {

/// A quantity at every node, and a cell in which it has that value there.
struct NodalValues {
  Eigen::VectorXd values;
  std::vector<int> cells;  ///< -1 at a node that does not have the quantity.

  /// The node of a quantity's extreme.
  [[nodiscard]] int extreme(const Quantity& quantity) const;
};
/// Collective.
[[nodiscard]] NodalValues nodal_values(const Quantity& quantity, const Solid& solid,
                                       const Vectors& displacements);

/// The value of yield_ratio_of() under nodal displacements. Collective.
[[nodiscard]] double yield_ratio(const Solid& solid, const Vectors& displacements);

/// The joint of a quantity's bolt, and its tension or shear under a `load` of that joint.
[[nodiscard]] const Joint& joint_of_bolt(const Quantity& quantity, const Solid& solid);
[[nodiscard]] double bolt_part(const Quantity& quantity, const Joint& joint, const Vector6& load);

/// The virtual displacement on which the work of the support forces equals the reaction.
[[nodiscard]] Vectors reaction_motion(const Quantity& quantity, const Solid& solid);

/// Gives a quantity's value under nodal displacements, or an acceleration's under nodal
/// accelerations. Collective.
using OutputReader = std::function<double(const Vectors& displacements)>;

/// The gauge of a frequency or a load factor is empty. Throws InputError if a quantity's place is
/// not on the solid. The arguments must outlive the result.
[[nodiscard]] std::vector<OutputReader> make_gauges(std::span<const Quantity> quantities,
                                                    const Solid& solid);

/// The displacement, stress and von Mises stress, for ParaView. Collective.
[[nodiscard]] std::vector<Field> fields_of(const Solid& solid, const Vectors& displacements);

/// Each column of nodal `shapes` as a field, named "mode_1" and so on.
[[nodiscard]] std::vector<Field> shape_fields(const Solid& solid, const Vectors& shapes);

/// The nodal positions followed by fields_of(), as a Result stores them. Collective.
[[nodiscard]] std::vector<Field> placed_fields_of(const Solid& solid, const Vectors& displacements);

}  // namespace fieldcast::fem
