#pragma once

#include <cstdint>
#include <vector>

namespace fieldcast::campaign {

/// Points in the unit cube, a row each. Along every axis they take the middles of `count` equal
/// intervals, in an order that is optimised to keep the closest points far apart.
[[nodiscard]] std::vector<std::vector<double>> latin_hypercube(std::size_t count,
                                                               std::size_t dimensions,
                                                               std::uint64_t seed);

}  // namespace fieldcast::campaign
