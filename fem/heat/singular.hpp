#pragma once

#include "fem/heat/gauges.hpp"
#include "fem/heat/problem.hpp"

namespace fieldcast::fem::heat {

/// For each gauge, whether the fixed temperatures leave it without a converged value, if it
/// depends on the mesh at all. `last` is the state in which the run ended.
[[nodiscard]] std::vector<bool> find_singular(const Problem& problem, std::span<const Gauge> gauges,
                                              const State& last);

}  // namespace fieldcast::fem::heat
