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
  /// For each field under loads, the integral of the squared error of each component of stress.
  std::vector<RowMatrix> squares;

  [[nodiscard]] Eigen::VectorXd whole_error(int column) const {
    return error.col(column) + unseen.col(column);
  }
};

/// What a displacement field is the answer to, beside forces on nodes.
struct Excitation {
  std::optional<double> load_time;  ///< If it is under the solid's loads, their time.
  /// A cell that is strained by a stress from within, and that stress.
  std::optional<std::pair<int, Vector6>> inclusion;
  double eigenvalue = 0;  ///< If it is a mode, its squared angular frequency.
};

/// Estimates the error of nodal `displacements` as the distance of their stresses from recovered
/// ones, after Zienkiewicz and Zhu. The recovered stresses are continuous within each material,
/// bend as their neighbours suggest, and balance the loads on the surface.
///
/// There is a cause for each column, and those with loads come first.
/// Collective; every rank gets the whole result.
[[nodiscard]] CellEnergies recover(const Solid& solid, const SurfaceMap& surface,
                                   const Vectors& displacements,
                                   std::span<const Excitation> causes);

/// For each face of the surface, the directions in which a support or a rigid body holds it.
[[nodiscard]] std::vector<std::bitset<3>> held_faces(const Solid& solid);

}  // namespace fieldcast::fem
