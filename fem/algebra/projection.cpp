#include <algorithm>
#include <numeric>

#include "fem/algebra/multigrid.hpp"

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

BlockMatrix project(const Operator& matrix, const BlockMatrix& up, const Partition& coarse) {
  const auto& fine = matrix.partition();
  // What this rank's fine rows add to every coarse row. A few of those belong to other ranks.
  const auto part = product(product(up.slice(fine.first(), fine.last()).transposed(coarse.count()),
                                    matrix.rows(), fine.count()),
                            up, coarse.count());
  std::vector<Entry> foreign;
  for (int row = 0; row < coarse.count(); ++row)
    if (!coarse.owns(row))
      part.for_each(row, [&](int column, const Block& block) {
        foreign.push_back({row, column, block});
      });
  const auto received = deliver(foreign, coarse);

  BlockMatrix result;
  RowBuilder builder(coarse.count());
  auto next = received.begin();
  for (int row = coarse.first(); row < coarse.last(); ++row) {
    part.for_each(row, [&](int column, const Block& block) { builder.add(column, block); });
    for (; next != received.end() && next->row == row; ++next)
      builder.add(next->column, next->block);
    builder.end_row(result);
  }
  return result;
}

}  // namespace fieldcast::fem
