#pragma once

#include "fem/mesh/surface_map.hpp"
#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

/// The energies of some displacement fields: a row for each cell, and a column for each field.
struct CellEnergies {
  RowMatrix field;  ///< Twice the strain energy.
  RowMatrix error;  ///< Twice the estimated error energy.
  Eigen::VectorXd volumes;
  Eigen::VectorXd moduli;
  Eigen::VectorXd depths;  ///< About the least extent of each solid cell.
  /// The error energy that recovery cannot see, from unresolved geometry or modulus, or round-off.
  RowMatrix unseen;
  Eigen::RowVectorXd round_off;  ///< The part of each field's `unseen` that is due to round-off.
  /// For each field under loads, the integral of the squared error of each component of stress.
  std::vector<RowMatrix> squares;
  /// The same for the section forces of rods and beams, over their volumes. Only they have rows.
  std::vector<RowMatrix> section_squares;
  RowMatrix rounding;  ///< The energy that round-off may add. Only members have rows.
  /// The members' `error`, by the kind of strain that holds it. Kinds do no work on each other.
  std::array<RowMatrix, 6> kinds;

  [[nodiscard]] Eigen::VectorXd whole_error(int column) const {
    return error.col(column) + unseen.col(column);
  }
  /// For each cell, a bound on the work that the errors of two fields do on each other.
  [[nodiscard]] Eigen::VectorXd error_work(int column, int other) const;
};

/// What acts on the body in a displacement field, apart from nodal forces.
struct Excitation {
  std::optional<double> load_time;  ///< If it is under the solid's loads, their time.
  /// A cell with an initial stress, and that stress.
  std::optional<std::pair<int, Vector6>> inclusion;
  double eigenvalue = 0;  ///< If it vibrates, its squared angular frequency.
  double load_share = 1;  ///< A factor on the loads.
};

/// Zienkiewicz-Zhu error estimation for nodal `displacements`. The recovered stresses are
/// continuous within each material, are curved to match their neighbours' gradients, and balance
/// the surface loads.
///
/// `causes` has an entry for each column; those with loads come first. Collective; every rank gets
/// the whole result.
[[nodiscard]] CellEnergies recover(const Solid& solid, const SurfaceMap& surface,
                                   const Vectors& displacements,
                                   std::span<const Excitation> causes);

/// For each surface face, the directions in which a support or a rigid body constrains it.
[[nodiscard]] std::vector<std::bitset<3>> constrained_faces(const Solid& solid);

}  // namespace fieldcast::fem
