#pragma once

#include <vector>

#include "fem/solid/errors/estimator.hpp"

namespace fieldcast::fem {

/// What one pass through a motion showed of a reading, to compare with other passes.
struct Trace {
  /// The reading and, before it, the gauge at some frames: two motions that are out of step can
  /// agree at one instant by chance, but not at all of them.
  std::vector<double> values;
  Estimator::Instant instant;  ///< At which the gauge was at its most, in the reading's sense.
  double most = -std::numeric_limits<double>::infinity();
  /// Of an acceleration: the greatest in the body at those instants, and that relative to the base.
  double greatest = 0;
  double greatest_relative = 0;

  void offer(double size, double time, double value, const Vectors& displacements) {
    if (size <= most) return;
    most = size;
    instant = {time, value, displacements};
  }

  [[nodiscard]] double distance(const Trace& other) const {
    double widest = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
      widest = std::max(widest, std::abs(values[i] - other.values.at(i)));
    return widest;
  }
};

}  // namespace fieldcast::fem
