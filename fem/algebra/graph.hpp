#pragma once

#include <span>
#include <vector>

namespace fieldcast::fem {

/// Lists of integers in compressed-row storage, such as a sparsity pattern or a connectivity table.
struct Graph {
  std::vector<int> starts{0};
  std::vector<int> items;

  [[nodiscard]] int size() const { return static_cast<int>(starts.size()) - 1; }
  [[nodiscard]] std::span<const int> operator[](int list) const {
    return {items.data() + starts[list], items.data() + starts[list + 1]};
  }
  /// Closes the list of the items added since the last call.
  void end_list();
};

/// For each of `item_count` items, the lists that hold it, in ascending order.
[[nodiscard]] Graph transposed(const Graph& graph, int item_count);

/// The rows [first, last) of the sparsity pattern for the element connectivity `lists`: for each
/// item, the items that share a list with it, in ascending order.
[[nodiscard]] Graph neighbours(const Graph& lists, int item_count, int first, int last);

/// The vertices of a symmetric pattern in an order that keeps its Cholesky factor sparse.
[[nodiscard]] std::vector<int> nested_dissection(const Graph& pattern);

}  // namespace fieldcast::fem
