#pragma once

#include "fem/heat/gauges.hpp"
#include "fem/heat/integrals.hpp"
#include "fem/heat/problem.hpp"

namespace fieldcast::fem::heat {

/// The gauges on one design point. Its calls are collective.
class Readings {
 public:
  /// `start` holds the temperatures from which stored energy is counted, and must outlive this.
  Readings(std::span<const Gauge> gauges, const Problem& problem, const StepSchedule& schedule,
           std::span<const double> start);

  /// When the gauges are read, and where those stand that have a place.
  [[nodiscard]] const std::vector<double>& times() const { return times_; }
  [[nodiscard]] const std::vector<Point>& probes() const { return probes_; }
  /// The nodes that a gauge of temperature reads.
  [[nodiscard]] const NodeWeights& weights(std::size_t gauge) const { return weights_[gauge]; }

  /// What a gauge shows in one state. No temperature is read beyond `bounds`.
  [[nodiscard]] double read(std::size_t index, const State& state, const Range& bounds) const;
  /// Takes in the first state or, with the time since the one before, a later one.
  void observe(const State& state, double step, const Range& bounds);

  std::vector<double> values;
  std::vector<double> latest;  ///< What each gauge showed when it was last read.

 private:
  std::span<const Gauge> gauges_;
  const Problem& problem_;
  std::span<const double> start_;
  double margin_;  ///< Of time.
  std::vector<double> times_;
  std::vector<Point> probes_;
  std::vector<NodeWeights> weights_;
  std::vector<std::size_t> subtracted_;  ///< How many of each gauge's last weights are `minus`'s.
};

}  // namespace fieldcast::fem::heat
