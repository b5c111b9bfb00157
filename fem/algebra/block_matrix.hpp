#pragma once

#include "fem/algebra/graph.hpp"
#include "fem/algebra/partition.hpp"

namespace fieldcast::fem {

using Block = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;

/// A sparse matrix of 3 × 3 blocks, or one rank's rows of it. Each row's columns ascend.
struct BlockMatrix {
  Graph pattern;
  std::vector<Block> blocks;  ///< One for each item of the pattern.

  [[nodiscard]] int rows() const { return pattern.size(); }

  /// Calls `visit(column, block)` for each entry of a row.
  void for_each(int row, const auto& visit) const {
    for (int k = pattern.starts[row]; k < pattern.starts[row + 1]; ++k)
      visit(pattern.items[k], blocks[k]);
  }
  /// The index in `blocks` of an entry, which must be in the pattern.
  [[nodiscard]] int position(int row, int column) const;

  /// The rows in [first, last).
  [[nodiscard]] BlockMatrix slice(int first, int last) const;
  [[nodiscard]] BlockMatrix transposed(int columns) const;
};

/// Builds a matrix row by row, from blocks in any order.
class RowBuilder {
 public:
  explicit RowBuilder(int columns) : slot_(columns, -1) {}

  /// Adds to an entry of the current row.
  void add(int column, const Block& block) {
    if (slot_[column] >= 0) {
      sums_[slot_[column]] += block;
      return;
    }
    slot_[column] = static_cast<int>(sums_.size());
    sums_.push_back(block);
    columns_.push_back(column);
  }
  /// Appends the row to `matrix`, and starts a new one.
  void end_row(BlockMatrix& matrix);

 private:
  std::vector<int> slot_;
  std::vector<int> columns_;
  std::vector<Block> sums_;
};

[[nodiscard]] BlockMatrix product(const BlockMatrix& a, const BlockMatrix& b, int columns);

/// The whole matrix on every rank, from each rank's `rows`. Collective.
[[nodiscard]] BlockMatrix gather(const BlockMatrix& rows, const Partition& partition);

/// A local product: `vectors` must have all their rows on this rank.
[[nodiscard]] Vectors operator*(const BlockMatrix& matrix, const Vectors& vectors);

}  // namespace fieldcast::fem
