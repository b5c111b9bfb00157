#include "runtime/surrogate/local_process.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast {

Extents LocalProcess::extents() const {
  return {.axes = std::max(input.inputs(), input.coordinates()), .neighbours = neighbours};
}

// Row j of `work.system` is column j of the neighbours' Cholesky factor. Two more rows hold the
// query's correlations and the neighbours' values, which are whitened as the factor grows.
Moments LocalProcess::moments(const double* unit, Workspace& work) const {
  const auto count = neighbours, axes = rows.dimensions();
  input.apply(unit, work);
  rows.find(work.coordinates.data(), {work.neighbours.data(), count});
  double* query = work.system[count];
  double* data = work.system[count + 1];
  for (std::size_t j = 0; j < count; ++j) {
    const auto row = work.neighbours[j].index;
    data[j] = values[row];
    for (std::size_t axis = 0; axis < axes; ++axis) work.nearby[axis][j] = rows.point(row)[axis];
  }
  kernel.correlate(work.coordinates.data(), work.nearby, count, query);

  Moments result{0, 1};
  for (std::size_t j = 0; j < count; ++j) {
    double* column = work.system[j];
    kernel.correlate(rows.point(work.neighbours[j].index), work.nearby, count, column);
    column[j] += nugget;
    for (std::size_t k = 0; k < j; ++k) {
      const double* earlier = work.system[k];
      const double factor = earlier[j];
      for (auto i = j / lane_group * lane_group; i < padded(count); i += lane_group)
        for (std::size_t lane = 0; lane < lane_group; ++lane)
          column[i + lane] -= factor * earlier[i + lane];
      query[j] -= factor * query[k];
      data[j] -= factor * data[k];
    }
    const double scale = 1 / std::sqrt(std::max(column[j], nugget));
    for (std::size_t i = 0; i < padded(count); ++i) column[i] *= scale;
    query[j] *= scale;
    data[j] *= scale;
    result.mean += query[j] * data[j];
    result.variance -= query[j] * query[j];
  }
  result.variance = variance * (std::max(0.0, result.variance) + nugget);
  return result;
}

void LocalProcess::add_gradient(const double* unit, Workspace& work, double* slopes) const {
  static_cast<void>(moments(unit, work));
  const auto count = neighbours, axes = rows.dimensions();
  double* weights = work.system[count + 1];
  std::fill(weights + count, weights + padded(count), 0.0);
  for (auto j = count; j-- > 0;) {
    for (auto i = j + 1; i < count; ++i) weights[j] -= work.system[j][i] * weights[i];
    weights[j] /= work.system[j][j];
  }
  kernel.differentiate(work.coordinates.data(), work.nearby, count, work.system[count],
                       work.kernel_slopes);
  for (std::size_t axis = 0; axis < axes; ++axis)
    work.coordinate_slopes[axis] = dot(work.kernel_slopes[axis], weights, count);
  std::fill(work.warped_slopes.begin(), work.warped_slopes.end(), 0.0);
  input.pull_back(unit, work, 1, slopes);
}

}  // namespace fieldcast
