#include "fem/algebra/operator.hpp"

namespace fieldcast::fem {

void Operator::multiply(const Vectors& x, Vectors& result) const {
  result.resize(3 * rows_.rows(), x.cols());
  stream(rows_.blocks, x,
         [&](int node, int column, const auto& sum) { sum.store(result, node, column); });
}

void Mass::multiply(const Vectors& x, Vectors& result) const {
  result.resize(x.rows(), x.cols());
  stiffness_->stream(
      scalars_, x, [&](int node, int column, const auto& sum) { sum.store(result, node, column); });
  blocks_.stream(blocks_.rows().blocks, x, [&](int node, int column, auto sum) {
    if (blocks_.rows().pattern[node].empty()) return;
    sum.add(1, sum.load(result, node, column));
    sum.store(result, node, column);
  });
}

BlockMatrix Mass::added_to_stiffness(double factor) const {
  BlockMatrix sum = stiffness_->rows();
  for (std::size_t k = 0; k < scalars_.size(); ++k)
    sum.blocks[k].diagonal().array() += factor * scalars_[k];
  for (int row = 0; row < sum.rows(); ++row)
    blocks_.rows().for_each(row, [&](int column, const Block& block) {
      sum.blocks[sum.position(row, column)] += factor * block;
    });
  return sum;
}

Vectors Mass::diagonal() const {
  const auto& partition = stiffness_->partition();
  Vectors result(3 * partition.owned(), 1);
  for (int row = 0; row < partition.owned(); ++row) {
    const int node = partition.first() + row;
    auto entries = result.block<3, 1>(3 * row, 0);
    entries.setConstant(scalars_[stiffness_->rows().position(row, node)]);
    blocks_.rows().for_each(row, [&](int column, const Block& block) {
      if (column == node) entries += block.diagonal();
    });
  }
  return result;
}

}  // namespace fieldcast::fem
