#include "fem/algebra/graph.hpp"

#include <metis.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/error.hpp"

namespace fieldcast::fem {

void Graph::end_list() {
  if (items.size() > std::numeric_limits<int>::max())
    throw WorkError("the model is too large for one rank. Use more ranks, or a coarser mesh.");
  starts.push_back(static_cast<int>(items.size()));
}

Graph transposed(const Graph& graph, int item_count) {
  Graph result{std::vector<int>(item_count + 1), std::vector<int>(graph.items.size())};
  for (const int item : graph.items) ++result.starts[item + 1];
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  auto next = result.starts;
  for (int list = 0; list < graph.size(); ++list)
    for (const int item : graph[list]) result.items[next[item]++] = list;
  return result;
}

Graph neighbours(const Graph& lists, int item_count, int first, int last) {
  const Graph holders = transposed(lists, item_count);
  Graph result;
  std::vector<int> seen_by(item_count, -1);
  std::vector<int> found(item_count + 1);
  for (int item = first; item < last; ++item) {
    int count = 0;
    const auto visit = [&](int other) {  // Branch-free, for speed.
      found[count] = other;
      count += seen_by[other] != item ? 1 : 0;
      seen_by[other] = item;
    };
    visit(item);
    for (const int list : holders[item]) std::ranges::for_each(lists[list], visit);
    std::sort(found.begin(), found.begin() + count);
    result.items.insert(result.items.end(), found.begin(), found.begin() + count);
    result.end_list();
  }
  result.items.shrink_to_fit();
  return result;
}

std::vector<int> nested_dissection(const Graph& pattern) {
  std::vector<idx_t> starts{0};
  std::vector<idx_t> edges;
  for (int vertex = 0; vertex < pattern.size(); ++vertex) {
    std::ranges::remove_copy(pattern[vertex], std::back_inserter(edges), vertex);
    starts.push_back(static_cast<idx_t>(edges.size()));
  }
  idx_t count = pattern.size();
  std::vector<idx_t> order(count);
  std::vector<idx_t> place(count);
  std::iota(order.begin(), order.end(), 0);
  if (!edges.empty() && METIS_NodeND(&count, starts.data(), edges.data(), nullptr, nullptr,
                                     order.data(), place.data()) != METIS_OK)
    throw WorkError("METIS could not order the unknowns. Free some memory, or use a coarser mesh.");
  return {order.begin(), order.end()};
}

}  // namespace fieldcast::fem
