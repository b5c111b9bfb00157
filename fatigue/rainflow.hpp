#pragma once

#include <span>
#include <vector>

#include "fem/sn_curve.hpp"

namespace fieldcast::fatigue {

struct Cycle {
  double range = 0;
  double count = 1;  ///< 1 for a full cycle, or 0.5 for a half cycle.
};

/// The cycles of a history, by the rainflow counting of ASTM E1049.
[[nodiscard]] std::vector<Cycle> rainflow(std::span<const double> history);

/// The cycles in one period of a periodic history, whose half cycles all pair up.
[[nodiscard]] std::vector<Cycle> periodic_rainflow(std::span<const double> period);

/// Miner's sum, for stress ranges that are `factor` times those of the cycles.
[[nodiscard]] double miner_sum(std::span<const Cycle> cycles, const fem::SnCurve& curve,
                               double factor);

/// The damage-equivalent range for `count` cycles, on an S-N curve of one `slope`.
[[nodiscard]] double equivalent_range(std::span<const Cycle> cycles, double slope, double count);

}  // namespace fieldcast::fatigue
