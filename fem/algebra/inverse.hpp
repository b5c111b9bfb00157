#pragma once

#include <memory>
#include <span>

#include "core/error.hpp"
#include "fem/algebra/operator.hpp"

namespace fieldcast::fem {

/// A stiffness matrix turned out to have a motion of negative or zero stiffness.
struct NotPositiveDefinite : WorkError {
  NotPositiveDefinite()
      : WorkError(
            "the structure is unstable: some motion meets no stiffness. Check that no load "
            "buckles it, and that the supports and materials are sound.") {}
};

/// The exact or approximate inverse of a symmetric matrix. All calls are collective.
class Inverse {
 public:
  virtual ~Inverse() = default;
  virtual void apply(const Vectors& loads, Vectors& result) = 0;
};

/// The rows of a symmetric matrix as a solver needs them: not singular. A fixed component has an
/// empty row, and gets a unit diagonal. The `pins`, components that hold a free body just still,
/// get a spring to the ground, which does not change its strains under loads that balance.
struct Grounded {
  const BlockMatrix& rows;
  const Partition& partition;
  std::span<const int> pins;

  /// Calls `visit(column, block)` for each entry of a row.
  void for_each(int row, const auto& visit) const {
    const int node = partition.first() + row;
    rows.for_each(row, [&](int column, const Block& block) {
      if (column != node) return visit(column, block);
      Block grounded = block;
      for (int i = 0; i < 3; ++i)
        if (grounded(i, i) == 0) grounded(i, i) = 1;
      for (const int pin : pins)
        if (pin / 3 == node) grounded(pin % 3, pin % 3) *= 2;
      return visit(column, grounded);
    });
  }
};

/// One component for each column of `motions`, of which each rank has its rows, chosen so that
/// together they stop all of them best.
[[nodiscard]] std::vector<int> choose_pins(Eigen::MatrixXd motions, const Partition& partition);

/// CHOLMOD's factorisation, on one rank, with the nodes eliminated in `order`.
[[nodiscard]] std::unique_ptr<Inverse> cholesky(const Grounded& matrix, std::span<const int> order);

/// Up to this size, every rank factorises a whole matrix faster than they could share it.
inline constexpr int most_replicated_blocks = 3000;

/// The factorisation of a coarse level, by CHOLMOD or, if it is large and shared, by MUMPS.
[[nodiscard]] std::unique_ptr<Inverse> coarse_cholesky(const Grounded& matrix);

struct FactorCost {
  double entries = 0;
  double operations = 0;
};
/// Of the Cholesky factor of a matrix of numbers with this pattern.
[[nodiscard]] FactorCost factor_cost(const Graph& pattern, std::span<const int> order);

}  // namespace fieldcast::fem
