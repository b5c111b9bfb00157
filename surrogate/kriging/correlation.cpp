#include "surrogate/kriging/correlation.hpp"

#include <algorithm>

namespace fieldcast {

Rows kernel_centres(const dense::Matrix& points) {
  Rows centres(points.rows(), points.cols());
  for (Eigen::Index axis = 0; axis < points.rows(); ++axis)
    Eigen::Map<dense::Vector>(centres[axis], points.cols()) = points.row(axis);
  return centres;
}

dense::Matrix correlation_matrix(const Kernel& kernel, const Rows& centres) {
  const auto size = static_cast<Eigen::Index>(centres.length());
  dense::Matrix correlations = dense::Matrix::Zero(size, size);
  std::vector<double> point(kernel.axes);
  AlignedVector column(centres.stride());
  for (Eigen::Index j = 0; j < size; ++j) {
    for (std::size_t axis = 0; axis < point.size(); ++axis) point[axis] = centres[axis][j];
    kernel.correlate(point.data(), centres, j + 1, column.data());
    std::copy_n(column.begin(), j + 1, &correlations(0, j));
  }
  return correlations;
}

}  // namespace fieldcast
