#include "runtime/parametric/interpolant.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast {

void Interpolant::evaluate(std::span<const double> point, std::span<double> table,
                           std::span<double> values) const {
  std::fill(values.begin(), values.end(), 0);
  add_to(point, 1, table, values.data());
}

void Interpolant::add_to(std::span<const double> point, double scale, std::span<double> table,
                         double* sums) const {
  const auto count = nodes.size();
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const auto& axis = axes[i];
    const double fraction = axis.logarithmic
                                ? std::log(point[i] / axis.low) / std::log(axis.high / axis.low)
                                : (point[i] - axis.low) / (axis.high - axis.low);
    // An interval of length 4 keeps these products near 1 at any degree.
    table[i * count] = 1;
    for (std::size_t k = 1; k < count; ++k)
      table[i * count + k] = table[i * count + k - 1] * 2 * (2 * fraction - 1 - nodes[k - 1]);
  }
  for (std::size_t term = 0; term < terms(); ++term) {
    double weight = scale;
    for (std::size_t i = 0; i < axes.size(); ++i)
      weight *= table[i * count + degrees[term * axes.size() + i]];
    const double* row = &coefficients[term * width];
    for (std::size_t j = 0; j < width; ++j) sums[j] += weight * row[j];
  }
}

}  // namespace fieldcast
