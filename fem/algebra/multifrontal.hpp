#pragma once

#include "fem/algebra/inverse.hpp"

namespace fieldcast::fem {

/// The structure of a supernodal Cholesky factor, in DOF blocks. Children precede their parent.
struct SupernodeTree {
  std::vector<int> order;   ///< The block that is eliminated at each turn.
  std::vector<int> starts;  ///< The first turn of each supernode, and then the number of turns.
  Graph rows;               ///< The turns in each supernode's rows, ascending, with its own first.

  [[nodiscard]] int size() const { return rows.size(); }
  [[nodiscard]] int columns(int supernode) const {
    return starts[supernode + 1] - starts[supernode];
  }
};

/// The multifrontal Cholesky factorisation, on one rank. It assembles each front straight from the
/// matrix's blocks, so it needs no copy of the matrix. Throws NotPositiveDefinite.
[[nodiscard]] std::unique_ptr<Inverse> multifrontal_cholesky(const ConstrainedMatrix& matrix,
                                                             SupernodeTree tree, Storage storage);

}  // namespace fieldcast::fem
