#pragma once

#include "rom/parametric/projector.hpp"

namespace fieldcast::rom {

/// One affine term: `factor` times a block of a packed projection that starts at the index `first`.
struct ProjectedTerm {
  std::string factor;
  std::size_t first = 0;
  Eigen::VectorXd numbers;
};

/// The affine terms of the projection on `basis`. They hold while the non-affine inputs keep these
/// values, and the list of terms is the same at any inputs. Collective.
[[nodiscard]] std::vector<ProjectedTerm> projected_terms(Projector& projector,
                                                         const ProjectionLayout& layout,
                                                         const std::vector<double>& inputs,
                                                         const Eigen::MatrixXd& basis);

}  // namespace fieldcast::rom
