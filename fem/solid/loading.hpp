#pragma once

#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

/// Each node's share of the solid's own mass. Collective.
[[nodiscard]] Eigen::VectorXd nodal_masses(const Solid& solid);
/// Each node's share of the mass of one material's cells, with this `density`.
[[nodiscard]] Eigen::VectorXd nodal_masses(const Solid& solid, int material,
                                           const Expression& density);
/// Each node's fraction of a mass that is spread over a surface.
[[nodiscard]] Eigen::VectorXd nodal_shares(const Solid& solid, const SurfaceTerm& spread_mass);

/// The internal nodal forces under nodal `displacements`. Collective.
[[nodiscard]] Vectors internal_forces(const Solid& solid, const Vectors& displacements);

/// The loads on a solid. Making it is collective; the solid must outlive it.
class Loading {
 public:
  explicit Loading(const Solid& solid);
  /// Uses the given loads and gravity only, without thermal strain. `loads` must outlive it.
  Loading(const Solid& solid, std::span<const Load> loads, std::optional<VectorExpression> gravity);

  /// Gives the force for each unit of area, or of length, at each quadrature point of each load.
  void for_each_traction(double time,
                         const std::function<void(const Cell&, const CellValues&, int q,
                                                  const Point& traction)>& visit) const;
  /// The nodal forces of all pressures, forces, moments and weights.
  [[nodiscard]] Vectors forces(double time = 0) const;
  /// This rank's share of the loads on the unknowns, with those of thermal strain.
  [[nodiscard]] Vectors loads(double time = 0) const;

 private:
  struct Patch {
    const Load& load;
    Cells cells;
    DistributingCoupling spread;
  };
  void add_weight(const Point& gravity, Vectors& forces) const;

  const Solid& solid_;
  std::optional<VectorExpression> gravity_;
  std::vector<Patch> patches_;
  Eigen::VectorXd masses_;
  Vectors thermal_;
};

/// The nodal displacements under the loads at time zero. Collective.
[[nodiscard]] Vectors equilibrium(const Solid& solid, const CoarseSpace& space,
                                  const Loading& loading);

}  // namespace fieldcast::fem
