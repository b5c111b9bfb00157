#include "fem/heat/integrals.hpp"

#include "fem/mesh/cell_values.hpp"

namespace fieldcast::fem::heat {

Cells cells_of(const Region& region, const Mesh& mesh) {
  Cells cells;
  for (const int c : region.cells(mesh)) cells.add(mesh.cells[c]);
  return cells;
}

NodeWeights shape_integrals(const Cells& cells, const MeshedBody& body) {
  const auto& subdomain = body.subdomain;
  std::vector<std::optional<double>> sums(subdomain.size());
  CellValues values;
  for (int c = 0; c < cells.size(); ++c) {
    if (!subdomain.owns_any(cells[c].nodes)) continue;
    values.map(cells[c], body.mesh->points);
    for (int a = 0; a < cells[c].element.size(); ++a) {
      auto& sum = sums[subdomain.local(cells[c].nodes[a])];
      sum = sum.value_or(0) + values.shapes().col(a).dot(values.weights());
    }
  }
  NodeWeights weights;
  for (int node = 0; node < subdomain.owned(); ++node)
    if (sums[node]) weights.emplace_back(node, *sums[node]);
  return weights;
}

}  // namespace fieldcast::fem::heat
