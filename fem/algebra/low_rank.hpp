#pragma once

#include <memory>

#include "fem/algebra/dense.hpp"

namespace fieldcast::fem {

class Inverse;
class Operator;

/// A few vectors that are zero but at some nodes. They are whole on every rank.
struct SparseColumns {
  std::vector<int> nodes;  ///< Ascending.
  Vectors values;          ///< Three rows for each.

  /// Their products with the vectors of which each rank has its `share`. Collective.
  [[nodiscard]] Vectors products(const View& share, const Partition& partition) const;
  /// Adds those `amounts` of them, column by column, to this rank's share of some vectors.
  void add_to(Vectors& share, const Vectors& amounts, const Partition& partition) const;
  [[nodiscard]] Vectors share(const Partition& partition) const;
};

/// The part of a symmetric matrix that couples many nodes through a few of their averages. Among
/// the sparse entries it would fill a dense block.
struct LowRank {
  /// The sum of each column times its own transpose and its sign.
  struct Term {
    SparseColumns columns;
    Eigen::VectorXd signs;
  };

  /// Adds `columns` × `matrix` × their transpose.
  void add(const SparseColumns& columns, const Eigen::MatrixXd& matrix);
  /// Collective.
  void add_product(const Vectors& x, Vectors& result, const Partition& partition) const;

  std::vector<Term> terms;
  /// The rigid motions that only these terms resist, as combinations of the six.
  Eigen::MatrixXd held = Eigen::MatrixXd(6, 0);
  Vectors held_motions;      ///< This rank's share of the same.
  bool prestressed = false;  ///< Whether those motions do some work on the sparse part after all.
};

/// The inverse of a whole `matrix` from that of its sparse part, by Woodbury's formula. If `sparse`
/// is not `exact`, negative terms are left out. Both must outlive the result. Collective.
[[nodiscard]] std::unique_ptr<Inverse> with_low_rank(Inverse& sparse, bool exact,
                                                     const Operator& matrix);

}  // namespace fieldcast::fem
