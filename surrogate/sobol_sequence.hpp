#pragma once

#include <cstdint>
#include <vector>

namespace fieldcast {

/// The first `count` points of a scrambled Sobol sequence, row after row, strictly inside the unit
/// cube. More points extend fewer. Each seed and replicate gives an independent scrambling.
[[nodiscard]] std::vector<double> sobol_points(std::size_t count, std::size_t dimensions,
                                               std::uint64_t seed, std::uint64_t replicate = 0);

}  // namespace fieldcast
