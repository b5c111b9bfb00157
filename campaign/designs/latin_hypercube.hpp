#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace fieldcast::campaign {

/// A maximin Latin hypercube in the unit cube, with one row for each point. Points lie at the
/// centres of `count` equal intervals on each axis. With `fixed` points, the design is augmented by
/// `count` new points, which take the empty intervals of the combined design.
[[nodiscard]] std::vector<std::vector<double>> latin_hypercube(
    std::size_t count, std::size_t dimensions, std::uint64_t seed,
    std::span<const std::vector<double>> fixed = {});

}  // namespace fieldcast::campaign
