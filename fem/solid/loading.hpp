#pragma once

#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

class Solver;

/// The internal nodal forces under nodal `displacements`, of the cells and of the joints between
/// them. Collective.
[[nodiscard]] Vectors internal_forces(const Solid& solid, const Vectors& displacements);
/// The same for the `chosen` cells alone.
[[nodiscard]] Vectors internal_forces(const Solid& solid, const Vectors& displacements,
                                      const std::vector<bool>& chosen);

/// The force and moment in a joint between two places, at its point, with a bolt's preload and
/// thermal strain. The joint exerts their opposite on its first side. Collective.
[[nodiscard]] Vector6 joint_load(const Solid& solid, const Joint& joint,
                                 const Vectors& displacements);

/// This rank's share of the loads of the bolts' preload. Collective.
[[nodiscard]] Vectors preload_loads(const Solid& solid);

/// This rank's share of the loads of thermal strain and preload. Collective.
[[nodiscard]] inline Vectors initial_loads(const Solid& solid) {
  return -solid.partition.share_of(solid.unknowns.loads(internal_forces(solid, solid.at_rest())));
}

/// The loads on a solid. Making it is collective; the solid must outlive it.
class Loading {
 public:
  explicit Loading(const Solid& solid);
  /// Uses the given loads and gravity only, without thermal strain or preload. `loads` must outlive
  /// it.
  Loading(const Solid& solid, std::span<const Load> loads, std::optional<VectorExpression> gravity);

  using TractionVisitor =
      std::function<void(const Cell&, const CellValues&, int q, const Point& traction)>;
  /// Gives the force for each unit of area, or of length, at each quadrature point of each load.
  /// With `element_for`, each cell takes that element's quadrature, and is skipped if that is null.
  void for_each_traction(double time, const TractionVisitor& visit,
                         const std::function<const Element*(const Cell&)>& element_for = {}) const;
  /// The nodal forces of all pressures, forces, moments and weights.
  [[nodiscard]] Vectors forces(double time = 0) const;
  /// This rank's share of the loads on the unknowns, with those of thermal strain, preload and
  /// prescribed displacements.
  [[nodiscard]] Vectors loads(double time = 0) const;
  /// The nodal displacements, from this rank's `share` of the unknowns under loads(). Collective.
  [[nodiscard]] Vectors displacements(const Vectors& share) const;

 private:
  struct Patch {
    const Load& load;
    Cells cells;
    DistributingCoupling spread;
  };
  /// The total force and moment of a load, without its pressure and traction.
  [[nodiscard]] Vector6 resultant(const Patch& patch, double time) const;

  const Solid& solid_;
  std::optional<VectorExpression> gravity_;
  std::vector<Patch> patches_;
  Vectors weights_;
  Vectors centrifugal_;
  Vectors prescribed_;
  Vectors initial_;  ///< The nodal loads of thermal strain, preload and `prescribed_`.
};

/// The nodal displacements under the loads at time zero. Collective.
[[nodiscard]] Vectors equilibrium(const Solid& solid, Solver& solver);
/// The same, with a solver of its own.
[[nodiscard]] Vectors equilibrium(const Solid& solid, const CoarseSpace& space);

}  // namespace fieldcast::fem
