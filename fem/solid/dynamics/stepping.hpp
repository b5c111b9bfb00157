#pragma once

#include <functional>

#include "fem/algebra/partition.hpp"

namespace fieldcast::fem {

/// This rank's share of the unknowns and their rates.
struct Motion {
  Vectors displacement;
  Vectors velocity;
};

/// This rank's rows of the mean load over a step. Steps are numbered from zero.
using StepLoads = std::function<Vectors(int step)>;

/// Newmark's average-acceleration rule: stable for any step, of second order, and with no damping
/// of its own. Written for the mean load over a step, it keeps every impulse whole. With d the
/// change of displacement over a step h, and v' = 2 d / h - v:
///   M (v' - v) / h + C d / h + K (u + d / 2) = mean load.
/// All calls are collective.
class Stepping {
 public:
  virtual ~Stepping() = default;

  virtual void advance(int step) = 0;
  /// The displacement at a `fraction` of the last step, interpolated with constant acceleration.
  [[nodiscard]] virtual Vectors between(double fraction) const = 0;
  /// The displacement at the end of the last step. It is cheap to call after every step.
  [[nodiscard]] virtual Vectors displacement() = 0;
  /// The mean acceleration over the last step.
  [[nodiscard]] virtual Vectors acceleration() const = 0;
  [[nodiscard]] virtual Motion motion() const = 0;
};

[[nodiscard]] inline Vectors displacement_between(const Motion& from, const Motion& to,
                                                  double length, double fraction) {
  return from.displacement +
         fraction * length * (from.velocity + fraction / 2 * (to.velocity - from.velocity));
}

}  // namespace fieldcast::fem
