#pragma once

#include <vector>

#include "runtime/surrogate/neighbours.hpp"
#include "runtime/surrogate/process.hpp"

namespace fieldcast {

/// A zero-mean Gaussian process on a large table, conditioned afresh at each query on the rows
/// nearest to it. It restores the detail that a process with few centres misses.
struct LocalProcess {
  InputMap input;
  Kernel kernel;
  NeighbourTree rows;  ///< In the kernel's coordinates.
  std::vector<double> values;
  std::size_t neighbours = 0;
  double variance = 0;
  double nugget = 0;

  [[nodiscard]] Extents extents() const;
  [[nodiscard]] Moments moments(const double* unit, Workspace& work) const;
  void add_gradient(const double* unit, Workspace& work, double* slopes) const;
};

}  // namespace fieldcast
