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

/// The inverse of a symmetric matrix that is positive or zero in each direction, on its range.
[[nodiscard]] Eigen::MatrixXd pseudo_inverse(const Eigen::MatrixXd& matrix);

}  // namespace fieldcast::fem
