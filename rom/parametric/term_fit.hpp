#pragma once

#include "rom/parametric/projection_checks.hpp"

namespace fieldcast::rom {

/// Sets the model's affine terms on `basis`. Their entries are interpolated over any non-affine
/// inputs, on a sparse grid that is refined until it adds little error at the `checks`. Returns the
/// number of grid points. Collective.
std::size_t fit_terms(Projector& projector, const ProjectionChecks& checks,
                      const Eigen::MatrixXd& basis, ParametricModel& model);

}  // namespace fieldcast::rom
