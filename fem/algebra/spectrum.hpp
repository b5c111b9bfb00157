#pragma once

#include <Eigen/Core>

namespace fieldcast::fem {

/// The eigenvalues and eigenvectors of a small symmetric matrix.
struct Spectrum {
  Eigen::VectorXd values;  ///< Ascending.
  Eigen::MatrixXd vectors;
};

/// Eigen's solver takes seconds to compile, so it is compiled here alone.
[[nodiscard]] Spectrum spectrum_of(const Eigen::MatrixXd& matrix);

}  // namespace fieldcast::fem
