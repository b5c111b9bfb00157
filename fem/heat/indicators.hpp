#pragma once

#include "fem/heat/mesh_error.hpp"
#include "fem/mesh/adaptation.hpp"

namespace fieldcast::fem::heat {

/// Attributes each monitor's error to the cells in which it arises. `error` must have kept its
/// roughness. `temperature` is a typical temperature of the body.
[[nodiscard]] std::vector<Indicators> find_indicators(const Problem& problem,
                                                      std::span<const Monitor> monitors,
                                                      const MeshError& error, double temperature);

}  // namespace fieldcast::fem::heat
