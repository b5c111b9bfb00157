#pragma once

#include <cmath>

// 0.1 + 0.2 is not 0.3 in binary, though 1 + 2 is 3. So that results do not depend on the unit of
// time, clocks add up without loss, and times that differ only by rounding are one instant.
namespace fieldcast::twin {

/// The relative tolerance within which two times are the same instant.
inline constexpr double time_rounding = 1e-14;

/// The latest time that is still the same instant.
[[nodiscard]] inline double end_of_instant(double time) {
  return time * (time > 0 ? 1 + time_rounding : 1 - time_rounding);
}

/// Whether `time` is earlier than `other` by more than rounding.
[[nodiscard]] inline bool is_before(double time, double other) {
  return end_of_instant(time) < other;
}

[[nodiscard]] inline bool is_same_instant(double time, double other) {
  return !is_before(time, other) && !is_before(other, time);
}

/// A time with a compensation term, as in Kahan summation.
struct CompensatedTime {
  double time = 0;
  double residue = 0;

  /// The residue is NaN if the delay is infinite.
  [[nodiscard]] CompensatedTime after(double delay) const {
    const double whole = delay + residue;
    const double sum = time + whole;
    return {sum, whole - (sum - time)};
  }
  [[nodiscard]] double since(const CompensatedTime& earlier) const {
    return (time - earlier.time) + (residue - earlier.residue);
  }
  /// The same sum, with `nearby` as its time.
  [[nodiscard]] CompensatedTime moved_to(double nearby) const { return {nearby, since({nearby})}; }
};

}  // namespace fieldcast::twin
