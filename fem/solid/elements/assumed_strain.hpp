#pragma once

#include "fem/mesh/cell_values.hpp"

/// Assumed natural strains for thin 27-node hexahedra. Dropping the highest-order strain terms
/// along the cell's own axes cures shear and membrane locking, and adds no spurious zero-energy
/// mode.
namespace fieldcast::fem {

/// Mandel notation: xx, yy, zz, and √2 times xy, yz, xz, so that dot products give work.
using Mandel = Eigen::Matrix<double, 6, 1>;
[[nodiscard]] Mandel to_mandel(const Eigen::Matrix3d& tensor);
[[nodiscard]] Eigen::Matrix3d from_mandel(const Mandel& vector);

/// The weight of the assumed strains: 0 up to an aspect ratio of 3, rising smoothly to 1 at 6.
[[nodiscard]] double thinness(const Cell& cell, std::span<const Point> points);

/// Sets `strains` to six rows for each quadrature point, with columns like those of `gradients`.
/// Uniform strain and uniform stress stay exact on a cell of any shape.
void assume_strains(const CellValues& values, const RowMatrix& gradients, double thinness,
                    RowMatrix& strains);

}  // namespace fieldcast::fem
