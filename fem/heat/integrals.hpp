#pragma once

#include "fem/heat/body.hpp"

namespace fieldcast::fem::heat {

/// Owned nodes, each with a weight.
using NodeWeights = std::vector<std::pair<int, double>>;

[[nodiscard]] Cells cells_of(const Region& region, const Mesh& mesh);

/// For each owned node of these cells or faces, the integral of its shape function over them.
[[nodiscard]] NodeWeights shape_integrals(const Cells& cells, const MeshedBody& body);

}  // namespace fieldcast::fem::heat
