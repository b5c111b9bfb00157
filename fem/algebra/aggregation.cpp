#include <algorithm>

#include "fem/algebra/multigrid.hpp"

#include "fem/algebra/spectrum.hpp"

namespace fieldcast::fem {
namespace {

constexpr int most_nodes_to_factorise = 3000;

/// For each node, those that it is strongly coupled to, itself among them.
Graph strong_couplings(const BlockMatrix& matrix) {
  constexpr double threshold = 0.03;
  std::vector<double> diagonal(matrix.rows());
  for (int row = 0; row < matrix.rows(); ++row)
    diagonal[row] = matrix.blocks[matrix.position(row, row)].norm();
  Graph strong;
  for (int row = 0; row < matrix.rows(); ++row) {
    matrix.for_each(row, [&](int column, const Block& block) {
      if (column == row ||
          block.squaredNorm() > threshold * threshold * diagonal[row] * diagonal[column])
        strong.items.push_back(column);
    });
    strong.end_list();
  }
  return strong;
}

/// The members of each cluster, and the node that each grew from, ascending.
std::pair<Graph, std::vector<int>> find_clusters(const Graph& strong) {
  std::vector<int> cluster(strong.size(), -1);
  std::vector<int> roots;
  const auto taken = [&](int node) { return cluster[node] >= 0; };
  for (int node = 0; node < strong.size(); ++node) {
    if (std::ranges::any_of(strong[node], taken)) continue;
    for (const int other : strong[node]) cluster[other] = static_cast<int>(roots.size());
    roots.push_back(node);
  }
  // Each node that is left has a neighbour in a cluster, or it would have started one.
  Graph membership;
  for (int node = 0; node < strong.size(); ++node) {
    membership.items.push_back(
        cluster[taken(node) ? node : *std::ranges::find_if(strong[node], taken)]);
    membership.end_list();
  }
  return {transposed(membership, static_cast<int>(roots.size())), roots};
}

/// The rigid motions of each cluster alone, made orthonormal, as two coarse nodes.
struct ClusterMotions {
  ClusterMotions(const Graph& clusters, const Vectors& fine_motions)
      : rigid_motions(6 * clusters.size(), 6) {
    const auto nodes = static_cast<int>(fine_motions.rows() / 3);
    up.blocks.resize(2 * nodes);
    up.pattern.items.resize(2 * nodes);
    for (int node = 1; node <= nodes; ++node) up.pattern.starts.push_back(2 * node);

    const auto at = [&](int node) { return fine_motions.block<3, 6>(3 * node, 0); };
    for (int c = 0; c < clusters.size(); ++c) {
      Eigen::Matrix<double, 6, 6> gram = decltype(gram)::Zero();
      for (const int node : clusters[c]) gram += at(node).transpose() * at(node);
      const auto parts = spectrum_of(gram);
      const Eigen::ArrayXd sizes = parts.values;
      const Eigen::VectorXd scales = (sizes > 1e-12 * sizes.maxCoeff()).select(sizes.rsqrt(), 0);
      const decltype(gram) basis = parts.vectors * scales.asDiagonal();
      rigid_motions.block<6, 6>(6 * c, 0) = basis.transpose() * gram;
      for (const int node : clusters[c])
        for (int half = 0; half < 2; ++half) {
          up.pattern.items[2 * node + half] = 2 * c + half;
          up.blocks[2 * node + half] = at(node) * basis.middleCols<3>(3 * half);
        }
    }
  }

  BlockMatrix up;
  Vectors rigid_motions;
};

/// One step of damped Jacobi on each column, which takes the kinks out between clusters.
BlockMatrix smoothed(const BlockMatrix& up, int columns, const Smoother& smoother) {
  const auto& partition = smoother.matrix().partition();
  BlockMatrix step = smoother.matrix().rows();
  for (int row = 0; row < step.rows(); ++row) {
    const Block damping = -4.0 / 3 * smoother.scaled_jacobi(row);
    for (int k = step.pattern.starts[row]; k < step.pattern.starts[row + 1]; ++k)
      step.blocks[k] = damping * step.blocks[k];
    step.blocks[step.position(row, partition.first() + row)] += Block::Identity();
  }
  return gather(product(step, up, columns), partition);
}

class Aggregation : public Inverse {
 public:
  Aggregation(BlockMatrix rows, const Partition& partition, const Graph& clusters,
              const std::vector<int>& roots, const Vectors& rigid_motions,
              const Eigen::MatrixXd& free_motions)
      : matrix_(std::move(rows), partition) {
    std::vector<int> coarse_nodes;
    for (const int root : roots) coarse_nodes.insert(coarse_nodes.end(), {root, root});
    const Partition coarse = partition.of_subset(coarse_nodes);
    const ClusterMotions motions(clusters, rigid_motions);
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
  if (partition.count() > most_nodes_to_factorise) {
    const auto [clusters, roots] = find_clusters(strong_couplings(gather(rows, partition)));
    if (3 * clusters.size() < partition.count())  // Or the next level would hardly be smaller.
      return std::make_unique<Aggregation>(std::move(rows), partition, clusters, roots,
                                           rigid_motions, free_motions);
  }
  return replicated_cholesky({rows, partition, choose_pins(rigid_motions * free_motions)});
}

}  // namespace fieldcast::fem
