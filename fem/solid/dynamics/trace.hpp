#pragma once

#include <vector>

#include "fem/solid/errors/estimator.hpp"

namespace fieldcast::fem {

/// The history of one output in one pass of the time integration, for comparison with other passes.
struct Trace {
  /// The output at some frames, followed by its reported value. Two motions that are out of phase
  /// can agree at one instant by chance, but not at all of them.
  std::vector<double> values;
  ErrorEstimator::Instant instant;  ///< The state at the output's extreme.
  double most = -std::numeric_limits<double>::infinity();
  /// For an acceleration output: the body's peak absolute and relative accelerations at `instant`.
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
