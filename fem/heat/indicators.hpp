#pragma once

#include "fem/heat/mesh_error.hpp"
#include "fem/mesh/adaptation.hpp"

namespace fieldcast::fem::heat {

/// Shares out each gauge's error among the cells in which it arises. `error` must have kept its
/// roughness. `temperature` is one that the body is likely to have somewhere.
[[nodiscard]] std::vector<Indicators> find_indicators(const Problem& problem,
                                                      std::span<const Gauge> gauges,
                                                      const MeshError& error, double temperature);

}  // namespace fieldcast::fem::heat
