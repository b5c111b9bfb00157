#pragma once

#include <cmath>

// 0.1 + 0.2 is not 0.3 in binary, though 1 + 2 is 3. So that results do not depend on the unit of
// time, clocks add up without loss, and times that differ only by rounding are one instant.
namespace fieldcast::twin {

/// As a share of the time.
inline constexpr double time_rounding = 1e-14;

/// The latest time that is still the same instant.
[[nodiscard]] inline double end_of_instant(double time) {
  return time * (time > 0 ? 1 + time_rounding : 1 - time_rounding);
}

/// By more than rounding.
[[nodiscard]] inline bool is_before(double time, double other) {
  return end_of_instant(time) < other;
}

[[nodiscard]] inline bool is_same_instant(double time, double other) {
  return !is_before(time, other) && !is_before(other, time);
}

/// A time with what rounding has left out of it, as in Kahan's summation.
struct FineTime {
  double time = 0;
  double residue = 0;

  /// The residue is NaN if the delay is infinite.
  [[nodiscard]] FineTime after(double delay) const {
    const double whole = delay + residue;
    const double sum = time + whole;
    return {sum, whole - (sum - time)};
  }
  [[nodiscard]] double since(const FineTime& earlier) const {
    return (time - earlier.time) + (residue - earlier.residue);
  }
  /// The same sum, with `nearby` as its time.
  [[nodiscard]] FineTime moved_to(double nearby) const { return {nearby, since({nearby})}; }
};

}  // namespace fieldcast::twin
