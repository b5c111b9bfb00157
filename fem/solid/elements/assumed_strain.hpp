#pragma once

#include "fem/mesh/cell_values.hpp"
#include "fem/solid/mandel.hpp"

/// Assumed natural strains for thin 27-node hexahedra. Dropping the highest-order strain terms
/// along the cell's own axes cures shear and membrane locking, and adds no spurious zero-energy
/// mode.
namespace fieldcast::fem {

/// The weight of the assumed strains: 0 up to an aspect ratio of 3, rising smoothly to 1 at 6.
[[nodiscard]] double thinness(const Cell& cell, std::span<const Point> points);

/// Sets `strains` to six rows for each quadrature point, with columns like those of `gradients`.
void plain_strains(const RowMatrix& gradients, RowMatrix& strains);

/// Replaces the plain `strains`. Uniform strain and uniform stress stay exact on a cell of any
/// shape.
void assume_strains(const CellValues& values, double thinness, RowMatrix& strains);

/// The geometric stiffness of a stress at each point, with three rows and columns for each node.
///
/// Its displacement gradients drop what the assumed `strains` drop, from the derivatives across the
/// cell's thin directions. Otherwise a flat cell would buckle, pressed on its faces, in a shear
/// that its stiffness does not resist.
[[nodiscard]] Eigen::MatrixXd assumed_stress_stiffness(const CellValues& values,
                                                       const RowMatrix& gradients,
                                                       const RowMatrix& strains,
                                                       std::span<const Eigen::Matrix3d> stresses);

}  // namespace fieldcast::fem
