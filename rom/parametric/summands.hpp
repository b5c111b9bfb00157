#pragma once

#include "rom/parametric/projector.hpp"

namespace fieldcast::rom {

/// A run of a projection's numbers, which the runtime multiplies by a formula and adds to the rest.
struct Summand {
  std::string factor;
  std::size_t first = 0;
  Eigen::VectorXd numbers;
};

/// The projection on `basis`, with the study's formulas kept apart. It holds wherever the entangled
/// inputs have these values, and has the same summands at any. Collective.
[[nodiscard]] std::vector<Summand> summands_at(Projector& projector, const ProjectionLayout& layout,
                                               const std::vector<double>& inputs,
                                               const Eigen::MatrixXd& basis);

}  // namespace fieldcast::rom
