#include "runtime/parametric/residual_form.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace fieldcast {

std::size_t ResidualForm::rank() const {
  std::size_t most = 0;
  for (const auto& load : loads) most = std::max(most, load.height);
  return most;
}

double ResidualForm::error(std::span<const double> factors, std::size_t group,
                           std::span<const double> amplitudes, std::span<const double> solution,
                           std::span<double> work) const {
  // The min-theta lower bound on the coercivity constant.
  double coercivity = std::numeric_limits<double>::infinity();
  for (const auto& [factor, nominal] : moduli)
    coercivity = std::min(coercivity, factors[factor] / nominal);
  if (!(coercivity > 0)) return std::numeric_limits<double>::infinity();

  std::fill(work.begin(), work.end(), 0);
  double rest = 0;
  const double* next = coordinates.data();
  for (const auto& load : loads) {
    const double* column = next;
    next += load.height;
    if (load.group != stiffness && load.group != group) continue;
    const double size = factors[load.factor] * (load.group == group ? amplitudes[load.amplitude]
                                                                    : -solution[load.amplitude]);
    if (size == 0) continue;
    for (std::size_t i = 0; i < load.height; ++i) work[i] += size * column[i];
    rest += std::abs(size) * load.rest;
  }
  const double squares = std::transform_reduce(work.begin(), work.end(), work.begin(), 0.0);
  return (std::sqrt(squares) + rest) / std::sqrt(coercivity);
}

}  // namespace fieldcast
