#pragma once

#include "fem/solid/errors/estimator.hpp"

/// Buckling that a mesh cannot show, and so that no estimate from its modes can find.
namespace fieldcast::fem {

/// For each cell of a beam or a thin wall, its compression under these nodal `displacements`, over
/// that at which it could buckle in a wave shorter than itself. It is zero for other cells.
[[nodiscard]] Eigen::ArrayXd local_compressions(const Solid& solid, const Vectors& displacements);

/// Makes the errors uncertain if the nodal displacements of a `prestress`, which may be empty,
/// could have buckled such a cell.
void doubt_stability(const Solid& solid, const Vectors& prestress, std::span<OutputError> errors);

}  // namespace fieldcast::fem
