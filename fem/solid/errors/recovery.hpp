#pragma once

#include "fem/mesh/surface_map.hpp"
#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

/// What each cell holds of some displacement fields: a row for each cell, a column for each field.
struct CellEnergies {
  RowMatrix field;  ///< Twice the strain energy.
  RowMatrix error;  ///< The same of the field's error, as estimated.
  Eigen::VectorXd volumes;
  Eigen::VectorXd moduli;
  /// The error that no stress shows, from what the cells miss of the geometry or the modulus.
  RowMatrix unseen;

  [[nodiscard]] Eigen::VectorXd whole_error(int column) const {
    return error.col(column) + unseen.col(column);
  }
};

/// Estimates the error of nodal `displacements` as the distance of their stresses from recovered
/// ones, after Zienkiewicz and Zhu. The recovered stresses are continuous within each material,
/// bend as their neighbours suggest, and balance the loads on the surface.
///
/// The first columns are under the solid's loads, at the `load_times`; the others are under none.
/// Collective; every rank gets the whole result.
[[nodiscard]] CellEnergies recover(const Solid& solid, const SurfaceMap& surface,
                                   const Vectors& displacements,
                                   std::span<const double> load_times = {});

/// For each face of the surface, the directions in which a support or a rigid body holds it.
[[nodiscard]] std::vector<std::bitset<3>> held_faces(const Solid& solid);

}  // namespace fieldcast::fem
