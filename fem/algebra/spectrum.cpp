#include "fem/algebra/spectrum.hpp"

#include <Eigen/Eigenvalues>

namespace fieldcast::fem {

Spectrum spectrum_of(const Eigen::MatrixXd& matrix) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

}  // namespace fieldcast::fem
