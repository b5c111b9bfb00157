#include "fem/algebra/spectrum.hpp"

#include <Eigen/Eigenvalues>

namespace fieldcast::fem {

Spectrum spectrum_of(const Eigen::MatrixXd& matrix) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

Eigen::MatrixXd pseudo_inverse(const Eigen::MatrixXd& matrix) {
  const auto [values, vectors] = spectrum_of(matrix);
  const Eigen::VectorXd inverses =
      (values.array() > 1e-14 * values.maxCoeff()).select(values.cwiseInverse(), 0);
  return vectors * inverses.asDiagonal() * vectors.transpose();
}

}  // namespace fieldcast::fem
