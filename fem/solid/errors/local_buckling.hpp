#pragma once

#include "fem/solid/errors/estimator.hpp"

/// Buckling that a mesh cannot show, and so that no estimate from its modes can find.
namespace fieldcast::fem {

/// For each cell of a beam or a thin wall, its compression under these nodal `displacements`, over
/// that at which it could buckle in a wave shorter than itself. It is zero for other cells.
[[nodiscard]] Eigen::ArrayXd local_compressions(const Solid& solid, const Vectors& displacements);

/// Widens an error to the largest of the `falls` that each cell may hide from its output.
void allow_for_local_buckling(const Eigen::ArrayXd& falls, OutputError& error);

/// For each column of nodal `shapes`, twice the energy with which open sections would resist
/// warping.
[[nodiscard]] Eigen::RowVectorXd warping_energies(const Solid& solid, const Vectors& shapes);

}  // namespace fieldcast::fem
