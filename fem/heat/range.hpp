#pragma once

#include <algorithm>
#include <limits>

namespace fieldcast::fem::heat {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double absolute_zero = -273.15;

/// An interval, which is empty at first.
struct Range {
  double low = infinity;
  double high = -infinity;

  void extend(double value) { extend({value, value}); }
  void extend(const Range& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
  [[nodiscard]] double span() const { return high - low; }
  [[nodiscard]] double clamp(double value) const { return std::min(std::max(value, low), high); }
  [[nodiscard]] Range clamp(const Range& other) const {
    return {clamp(other.low), clamp(other.high)};
  }
  [[nodiscard]] Range widened(double margin) const { return {low - margin, high + margin}; }
  [[nodiscard]] bool holds(const Range& other) const {
    return other.low >= low && other.high <= high;
  }

  friend bool operator==(const Range&, const Range&) = default;
};

inline constexpr Range unbounded{-infinity, infinity};

}  // namespace fieldcast::fem::heat
