#pragma once

#include <span>
#include <vector>

namespace fieldcast::fatigue {

struct Cycle {
  double range = 0;
  double mean = 0;
  double count = 1;  ///< One or a half.

  friend bool operator==(const Cycle&, const Cycle&) = default;
};

/// The cycles of a history, by the rainflow counting of ASTM E1049.
[[nodiscard]] std::vector<Cycle> rainflow(std::span<const double> history);

/// The cycles in one period of a history that repeats, where every half has its match.
[[nodiscard]] std::vector<Cycle> periodic_rainflow(std::span<const double> period);

/// The range that does the same damage in `count` cycles, on an S-N curve of one `slope`.
[[nodiscard]] double equivalent_range(std::span<const Cycle> cycles, double slope, double count);

}  // namespace fieldcast::fatigue
