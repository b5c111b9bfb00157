#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace fieldcast::campaign {

/// Points in the unit cube, a row each. Along every axis they take the middles of `count` equal
/// intervals, in an order that is optimised to keep the closest points far apart.
///
/// With `fixed` points, these are `count` more: the intervals are those of all the points together,
/// and the new points take empty ones and keep away from the fixed points too.
[[nodiscard]] std::vector<std::vector<double>> latin_hypercube(
    std::size_t count, std::size_t dimensions, std::uint64_t seed,
    std::span<const std::vector<double>> fixed = {});

}  // namespace fieldcast::campaign
