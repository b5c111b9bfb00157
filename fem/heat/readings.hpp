#pragma once

#include "fem/heat/integrals.hpp"
#include "fem/heat/monitors.hpp"
#include "fem/heat/problem.hpp"

namespace fieldcast::fem::heat {

/// Evaluates the monitors of one design point. Its calls are collective.
class Readings {
 public:
  /// `start` holds the temperatures from which stored energy is counted, and must outlive this.
  Readings(std::span<const Monitor> monitors, const Problem& problem, const StepSchedule& schedule,
           std::span<const double> start);

  /// The time at which each monitor is read.
  [[nodiscard]] const std::vector<double>& times() const { return times_; }
  [[nodiscard]] const std::vector<Point>& probes() const { return probes_; }
  /// The nodes that a monitor of temperature reads.
  [[nodiscard]] const NodeWeights& weights(std::size_t monitor) const { return weights_[monitor]; }

  /// A monitor's value in one state, with temperatures clamped to `bounds`.
  [[nodiscard]] double read(std::size_t index, const State& state, const Range& bounds) const;
  /// Updates `values` with a new state. `step` is the time since the last state, or zero for the
  /// first.
  void observe(const State& state, double step, const Range& bounds);

  std::vector<double> values;
  std::vector<double> latest;  ///< What each monitor showed when it was last read.

 private:
  std::span<const Monitor> monitors_;
  const Problem& problem_;
  std::span<const double> start_;
  double margin_;  ///< The tolerance for comparing times.
  std::vector<double> times_;
  std::vector<Point> probes_;
  std::vector<NodeWeights> weights_;
  std::vector<std::size_t> subtracted_;  ///< How many of each monitor's last weights are `minus`'s.
};

}  // namespace fieldcast::fem::heat
