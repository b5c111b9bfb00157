#include "fem/algebra/coarse_space.hpp"

#include <algorithm>
#include <numeric>

namespace fieldcast::fem {

Elimination::Elimination(const CoarseSpace& space) : order(space.parents.size()) {
  const Graph pattern = neighbours(space.cells, space.size(), 0, space.size());
  const auto coarse_order = nested_dissection(pattern);
  std::vector<int> turn(space.size());
  for (int i = 0; i < space.size(); ++i) turn[coarse_order[i]] = i;

  // Eliminating a node with its earliest parent keeps every coarse separator a separator.
  std::vector<int> key(order.size(), -1);
  for (int node = 0; node < std::ssize(order); ++node)
    for (const int parent : space.parents[node])
      key[node] = key[node] < 0 ? turn[parent] : std::min(key[node], turn[parent]);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](int node) { return std::pair(key[node], -std::ssize(space.parents[node])); });

  // Separators are surfaces, so they grow with this power of the number of nodes.
  const double growth =
      3 * std::pow(static_cast<double>(order.size()) / std::max(space.size(), 1), 2.0 / 3);
  const auto coarse = factor_cost(pattern, coarse_order);
  cost = {coarse.entries * std::pow(growth, 2), coarse.operations * std::pow(growth, 3)};
}

}  // namespace fieldcast::fem
