#pragma once

#include <span>
#include <vector>

namespace fieldcast::fem {

/// Lists of numbers, stored end to end: a sparsity pattern, or what touches what.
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

/// For each item from `first` to before `last`, the items that share a list with it, in ascending
/// order: the pattern of those rows of a matrix whose cells are the lists.
[[nodiscard]] Graph neighbours(const Graph& lists, int item_count, int first, int last);

/// The vertices of a symmetric pattern in an order that keeps its Cholesky factor sparse.
[[nodiscard]] std::vector<int> nested_dissection(const Graph& pattern);

}  // namespace fieldcast::fem
