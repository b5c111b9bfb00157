#include <algorithm>

#include "fem/algebra/multigrid.hpp"

#include "fem/algebra/spectrum.hpp"

namespace fieldcast::fem {
namespace {

/// The strength-of-connection graph of this rank's blocks, in local numbers and with the diagonal.
Graph strong_couplings(const BlockMatrix& matrix, const Partition& partition) {
  constexpr double threshold = 0.03;
  std::vector<double> diagonal(matrix.rows());
  for (int row = 0; row < matrix.rows(); ++row)
    diagonal[row] = matrix.blocks[matrix.position(row, partition.first() + row)].norm();

  Graph strong;
  for (int row = 0; row < matrix.rows(); ++row) {
    matrix.for_each(row, [&](int column, const Block& block) {
      if (!partition.owns(column)) return;
      const int other = column - partition.first();
      if (other == row ||
          block.squaredNorm() > threshold * threshold * diagonal[row] * diagonal[other])
        strong.items.push_back(other);
    });
    strong.end_list();
  }
  return strong;
}

/// Greedy aggregation. Returns the nodes of each aggregate.
Graph find_aggregates(const Graph& strong) {
  std::vector<int> aggregate(strong.size(), -1);
  int count = 0;
  const auto taken = [&](int node) { return aggregate[node] >= 0; };
  for (int node = 0; node < strong.size(); ++node) {
    if (std::ranges::any_of(strong[node], taken)) continue;
    for (const int other : strong[node]) aggregate[other] = count;
    ++count;
  }
  // Each node that is left has a neighbour in an aggregate, or it would have started one.
  Graph membership;
  for (int node = 0; node < strong.size(); ++node) {
    membership.items.push_back(
        aggregate[taken(node) ? node : *std::ranges::find_if(strong[node], taken)]);
    membership.end_list();
  }
  return transposed(membership, count);
}

/// The six rigid-body modes of each aggregate, orthonormalised and stored as two coarse DOF blocks.
struct TentativeProlongation {
  TentativeProlongation(const Graph& aggregates, const Vectors& fine_motions, int first_column)
      : rigid_motions(6 * aggregates.size(), 6) {
    const auto nodes = static_cast<int>(fine_motions.rows() / 3);
    up.blocks.resize(2 * nodes);
    up.pattern.items.resize(2 * nodes);
    for (int node = 1; node <= nodes; ++node) up.pattern.starts.push_back(2 * node);

    const auto at = [&](int node) { return fine_motions.block<3, 6>(3 * node, 0); };
    for (int c = 0; c < aggregates.size(); ++c) {
      Eigen::Matrix<double, 6, 6> gram = decltype(gram)::Zero();
      for (const int node : aggregates[c]) gram += at(node).transpose() * at(node);
      const auto parts = spectrum_of(gram);
      const Eigen::ArrayXd sizes = parts.values;
      const Eigen::VectorXd scales = (sizes > 1e-12 * sizes.maxCoeff()).select(sizes.rsqrt(), 0);
      const decltype(gram) basis = parts.vectors * scales.asDiagonal();
      rigid_motions.block<6, 6>(6 * c, 0) = basis.transpose() * gram;
      for (const int node : aggregates[c])
        for (int half = 0; half < 2; ++half) {
          up.pattern.items[2 * node + half] = first_column + 2 * c + half;
          up.blocks[2 * node + half] = at(node) * basis.middleCols<3>(3 * half);
        }
    }
  }

  BlockMatrix up;
  Vectors rigid_motions;
};

/// Smooths the tentative prolongation by one step of damped Jacobi.
BlockMatrix smoothed(const BlockMatrix& up, int columns, const Smoother& smoother) {
  const auto& partition = smoother.matrix().partition();
  BlockMatrix step = smoother.matrix().rows();
  for (int row = 0; row < step.rows(); ++row) {
    const Block damping = -4.0 / 3 * smoother.scaled_jacobi(row);
    for (int k = step.pattern.starts[row]; k < step.pattern.starts[row + 1]; ++k)
      step.blocks[k] = damping * step.blocks[k];
    step.blocks[step.position(row, partition.first() + row)] += Block::Identity();
  }
  return with_halo_rows(product(step, with_halo_rows(up, smoother.matrix()), columns),
                        smoother.matrix());
}

class Aggregation : public Inverse {
 public:
  Aggregation(BlockMatrix rows, const Partition& partition, const Graph& aggregates,
              const Vectors& rigid_motions, const Eigen::MatrixXd& free_motions)
      : matrix_(std::move(rows), partition) {
    const Partition coarse = partition.with_owned(2 * aggregates.size());
    const TentativeProlongation motions(aggregates, rigid_motions, coarse.first());
    Smoother smoother(matrix_, 3);
    const BlockMatrix up = smoothed(motions.up, coarse.count(), smoother);
    coarse_ = aggregation_multigrid(project(matrix_, up, coarse), coarse, motions.rigid_motions,
                                    free_motions);
    cycle_ = two_level(std::move(smoother), up, coarse, *coarse_);
  }

  void apply(const Vectors& loads, Vectors& result) override { cycle_->apply(loads, result); }

 private:
  Operator matrix_;
  std::unique_ptr<Inverse> coarse_;
  std::unique_ptr<Inverse> cycle_;
};

}  // namespace

std::unique_ptr<Inverse> aggregation_multigrid(BlockMatrix rows, const Partition& partition,
                                               const Vectors& rigid_motions,
                                               const Eigen::MatrixXd& free_motions) {
  if (partition.count() > most_replicated_blocks) {
    const Graph aggregates = find_aggregates(strong_couplings(rows, partition));
    // With more aggregates than this, the next level would hardly be smaller.
    if (3 * partition.sum(aggregates.size()) < partition.count())
      return std::make_unique<Aggregation>(std::move(rows), partition, aggregates, rigid_motions,
                                           free_motions);
  }
  return coarse_cholesky({rows, partition, choose_pins(rigid_motions * free_motions, partition)});
}

}  // namespace fieldcast::fem
