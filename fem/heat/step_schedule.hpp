#pragma once

#include <functional>
#include <span>
#include <vector>

#include "fem/heat/law.hpp"

namespace fieldcast::fem::heat {

/// The times of the loads' jumps and bends, so that no time step skips over an event.
class StepSchedule {
 public:
  explicit StepSchedule(double duration) : duration_(duration), stops_{duration} {}

  [[nodiscard]] double duration() const { return duration_; }
  /// Times closer than this count as one. Loads are taken this far inside a step, so that a jump
  /// at its end belongs to the next.
  [[nodiscard]] double instant() const { return 1e-13 * duration_; }

  /// Makes a step end at `time`.
  void stop_at(double time);
  /// Scans a load's history for jumps, which become stops, and for bends, which limit the steps.
  /// The scan also looks closely at each of `hints`, to find what is too brief for its samples.
  void watch(const std::function<double(double)>& signal, std::span<const double> hints = {});
  /// Watches a law at one place, if it depends on time. Its corners become stops whatever the
  /// temperature; its bends are those at the temperature of `locals`.
  void watch(const Law& law, std::span<const double> inputs, Locals locals = {});

  [[nodiscard]] double next_stop(double time) const;
  /// The longest step from `time` that passes no more than one bend of any signal.
  [[nodiscard]] double longest_step(double time) const;

 private:
  double duration_;
  std::vector<double> stops_;               ///< Sorted, as are the bends.
  std::vector<std::vector<double>> bends_;  ///< One list for each signal.
};

}  // namespace fieldcast::fem::heat
