#pragma once

#include "fem/heat/monitors.hpp"
#include "fem/heat/problem.hpp"

namespace fieldcast::fem::heat {

/// For each monitor, whether singular Dirichlet conditions keep it from converging with the mesh.
/// `last` is the run's final state.
[[nodiscard]] std::vector<bool> find_singular(const Problem& problem,
                                              std::span<const Monitor> monitors, const State& last);

}  // namespace fieldcast::fem::heat
