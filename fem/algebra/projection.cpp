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

/// Sends each entry to the rank that owns its row. The entries must be sorted by row.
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

BlockMatrix with_halo_rows(BlockMatrix own, const Operator& matrix) {
  const auto& partition = matrix.partition();
  if (partition.alone()) return own;

  // The halo exchanges rows of fixed width, so each block follows its column; -1 ends a row.
  std::size_t longest = 0;
  for (int row = 0; row < own.rows(); ++row) longest = std::max(longest, own.pattern[row].size());
  const auto width = 4 * static_cast<int>(partition.max(static_cast<double>(longest)) + 1);
  Vectors packed = Vectors::Constant(3 * own.rows(), width, -1);
  for (int row = 0; row < own.rows(); ++row) {
    int place = 0;
    own.for_each(row, [&](int column, const Block& block) {
      packed(3 * row, place) = column;
      packed.block<3, 3>(3 * row, place + 1) = block;
      place += 4;
    });
  }
  const Vectors fetched = matrix.halo().fetch(packed);

  BlockMatrix result;
  const auto unpack = [&](const Vectors& rows, int row) {
    for (int place = 0; rows(3 * row, place) >= 0; place += 4) {
      result.pattern.items.push_back(static_cast<int>(rows(3 * row, place)));
      result.blocks.emplace_back(rows.block<3, 3>(3 * row, place + 1));
    }
  };
  const auto& halo = matrix.halo().nodes();
  for (int row = 0, next = 0; row < partition.count(); ++row) {
    if (partition.owns(row)) unpack(packed, row - partition.first());
    if (next < std::ssize(halo) && halo[next] == row) unpack(fetched, next++);
    result.pattern.end_list();
  }
  return result;
}

BlockMatrix project(const Operator& matrix, const BlockMatrix& up, const Partition& coarse) {
  const auto& fine = matrix.partition();
  // The contribution of this rank's fine rows. A few of its coarse rows belong to other ranks.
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
