#pragma once

#include "fem/mesh/cell_values.hpp"

/// A thin quadratic hexahedron cannot bend without false stretching and shear, which make it too
/// stiff: it locks. Those strains are the highest-order terms along the cell's own axes. Leaving
/// them out, as the assumed-natural-strain shells do, cures that and adds no spurious motion.
namespace fieldcast::fem {

/// A strain or stress as xx, yy, zz, and √2 times xy, yz, xz, so that dot products are work.
using Mandel = Eigen::Matrix<double, 6, 1>;
[[nodiscard]] Mandel to_mandel(const Eigen::Matrix3d& tensor);
[[nodiscard]] Eigen::Matrix3d from_mandel(const Mandel& vector);

/// How much of the false strain to leave out: 0 for a stout cell, rising smoothly to 1 for a thin
/// one.
[[nodiscard]] double thinness(const Cell& cell, std::span<const Point> points);

/// Sets `strains` to six rows for each quadrature point, with columns like those of `gradients`.
/// Uniform strain and uniform stress stay exact on a cell of any shape.
void assume_strains(const CellValues& values, const RowMatrix& gradients, double thinness,
                    RowMatrix& strains);

}  // namespace fieldcast::fem
