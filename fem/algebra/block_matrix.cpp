#include "fem/algebra/block_matrix.hpp"

#include <algorithm>

namespace fieldcast::fem {

int BlockMatrix::position(int row, int column) const {
  const auto columns = pattern[row];
  return pattern.starts[row] +
         static_cast<int>(std::ranges::lower_bound(columns, column) - columns.begin());
}

BlockMatrix BlockMatrix::slice(int first, int last) const {
  const int begin = pattern.starts[first];
  const int end = pattern.starts[last];
  BlockMatrix result{{{&pattern.starts[first], &pattern.starts[last] + 1},
                      {pattern.items.begin() + begin, pattern.items.begin() + end}},
                     {blocks.begin() + begin, blocks.begin() + end}};
  for (int& start : result.pattern.starts) start -= begin;
  return result;
}

BlockMatrix BlockMatrix::transposed(int columns) const {
  BlockMatrix result{fem::transposed(pattern, columns), std::vector<Block>(blocks.size())};
  auto next = result.pattern.starts;
  for (std::size_t k = 0; k < blocks.size(); ++k)
    result.blocks[next[pattern.items[k]]++] = blocks[k].transpose();
  return result;
}

void RowBuilder::end_row(BlockMatrix& matrix) {
  std::sort(columns_.begin(), columns_.end());
  for (const int column : columns_) {
    matrix.pattern.items.push_back(column);
    matrix.blocks.push_back(sums_[slot_[column]]);
    slot_[column] = -1;
  }
  matrix.pattern.end_list();
  columns_.clear();
  sums_.clear();
}

BlockMatrix product(const BlockMatrix& a, const BlockMatrix& b, int columns) {
  BlockMatrix result;
  RowBuilder builder(columns);
  for (int row = 0; row < a.rows(); ++row) {
    a.for_each(row, [&](int middle, const Block& left) {
      b.for_each(middle,
                 [&](int column, const Block& right) { builder.add(column, left * right); });
    });
    builder.end_row(result);
  }
  return result;
}

BlockMatrix gather(const BlockMatrix& rows, const Partition& partition) {
  std::vector<int> lengths(rows.rows());
  for (int row = 0; row < rows.rows(); ++row)
    lengths[row] = static_cast<int>(rows.pattern[row].size());
  BlockMatrix whole{{.items = partition.concatenate(rows.pattern.items)},
                    partition.concatenate(rows.blocks)};
  for (const int length : partition.concatenate(lengths))
    whole.pattern.starts.push_back(whole.pattern.starts.back() + length);
  return whole;
}

Vectors operator*(const BlockMatrix& matrix, const Vectors& vectors) {
  Vectors result = Vectors::Zero(3 * matrix.rows(), vectors.cols());
  for (int row = 0; row < matrix.rows(); ++row)
    matrix.for_each(row, [&](int column, const Block& block) {
      result.middleRows<3>(3 * row) += block.lazyProduct(vectors.middleRows<3>(3 * column));
    });
  return result;
}

}  // namespace fieldcast::fem
