#include "fem/algebra/coarse_space.hpp"

#include <algorithm>
#include <numeric>

namespace fieldcast::fem {
namespace {

struct Entry {
  int row;
  int column;
  Block block;
};

/// Hands each entry to the rank that owns its row. They must ascend by row.
std::vector<Entry> deliver(const std::vector<Entry>& entries, const Partition& partition) {
  std::vector<int> send_counts(partition.ranks());
  for (const auto& entry : entries) send_counts[partition.owner(entry.row)] += sizeof(Entry);
  std::vector<int> receive_counts(partition.ranks());
  MPI_Alltoall(send_counts.data(), 1, MPI_INT, receive_counts.data(), 1, MPI_INT, partition.comm());
  const auto offsets = [](const std::vector<int>& counts) {
    std::vector<int> starts(counts.size() + 1);
    std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
    return starts;
  };
  const auto receive_starts = offsets(receive_counts);
  std::vector<Entry> received(receive_starts.back() / sizeof(Entry));
  MPI_Alltoallv(entries.data(), send_counts.data(), offsets(send_counts).data(), MPI_BYTE,
                received.data(), receive_counts.data(), receive_starts.data(), MPI_BYTE,
                partition.comm());
  std::ranges::stable_sort(received, {}, &Entry::row);
  return received;
}

}  // namespace

BlockMatrix project(const Operator& matrix, const CoarseSpace& space, const Partition& coarse) {
  const auto& fine = matrix.partition();
  const auto& up = space.prolongation;
  // What this rank's fine rows add to every coarse row. A few of those belong to other ranks.
  const auto part = product(product(up.slice(fine.first(), fine.last()).transposed(space.size()),
                                    matrix.rows(), fine.count()),
                            up, space.size());
  std::vector<Entry> foreign;
  for (int row = 0; row < space.size(); ++row)
    if (!coarse.owns(row))
      part.for_each(row, [&](int column, const Block& block) {
        foreign.push_back({row, column, block});
      });
  const auto received = deliver(foreign, coarse);

  BlockMatrix result;
  RowBuilder builder(space.size());
  auto next = received.begin();
  for (int row = coarse.first(); row < coarse.last(); ++row) {
    part.for_each(row, [&](int column, const Block& block) { builder.add(column, block); });
    for (; next != received.end() && next->row == row; ++next)
      builder.add(next->column, next->block);
    builder.end_row(result);
  }
  return result;
}

Elimination::Elimination(const CoarseSpace& space) : order(space.parents.size()) {
  const Graph pattern = neighbours(space.cells, space.size(), 0, space.size());
  const auto coarse_order = nested_dissection(pattern);
  std::vector<int> turn(space.size());
  for (int i = 0; i < space.size(); ++i) turn[coarse_order[i]] = i;

  // A node goes with the first of its parents, so that every separator stays a separator.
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
