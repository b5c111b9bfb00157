#pragma once

#include "rom/parametric/projection_checks.hpp"

namespace fieldcast::rom {

/// Gives `model` its terms on `basis`: the study's own formulas, each times numbers that are fixed
/// or, where there are entangled inputs, are polynomials of those alone. The polynomials are
/// refined until they add little to the errors at the `checks`. Returns how many points they took.
/// Collective.
std::size_t fit_terms(Projector& projector, const ProjectionChecks& checks,
                      const Eigen::MatrixXd& basis, ParametricModel& model);

}  // namespace fieldcast::rom
