#pragma once

#include <memory>
#include <span>

#include "core/error.hpp"
#include "fem/algebra/operator.hpp"

namespace fieldcast::fem {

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

/// A nonsingular view of this rank's rows of a symmetric matrix. The empty row of a fixed DOF gets
/// a unit diagonal. The `pins` are DOFs that support a free body in a statically determinate way;
/// each gets a spring to ground, which leaves the strains under self-equilibrated loads unchanged.
struct ConstrainedMatrix {
  const BlockMatrix& rows;
  const Partition& partition;
  std::span<const int> pins;

  /// Calls `visit(column, block)` for each entry of a row.
  void for_each(int row, const auto& visit) const {
    const int node = partition.first() + row;
    rows.for_each(row, [&](int column, const Block& block) {
      if (column != node) return visit(column, block);
      Block constrained = block;
      for (int i = 0; i < 3; ++i)
        if (constrained(i, i) == 0) constrained(i, i) = 1;
      for (const int pin : pins)
        if (pin / 3 == node) constrained(pin % 3, pin % 3) *= 2;
      return visit(column, constrained);
    });
  }
};

/// Chooses one DOF for each column of the distributed `motions`, by greedy pivoting, so that fixing
/// those DOFs removes all the motions.
[[nodiscard]] std::vector<int> choose_pins(Eigen::MatrixXd motions, const Partition& partition);

/// A factor that is computed in double precision and rounded to single takes half the memory, and
/// errs only by that rounding times the root of the matrix's condition number.
enum class Storage { exact, rounded };

/// The factorisation on one rank, with the nodes eliminated in `order`.
[[nodiscard]] std::unique_ptr<Inverse> cholesky(const ConstrainedMatrix& matrix,
                                                std::span<const int> order,
                                                Storage storage = Storage::exact);

/// Up to this many DOF blocks, a redundant factorisation on every rank beats a distributed one.
inline constexpr int most_replicated_blocks = 3000;

/// Factorises a coarse level on every rank or, if it is large and distributed, with MUMPS.
[[nodiscard]] std::unique_ptr<Inverse> coarse_cholesky(const ConstrainedMatrix& matrix);

struct FactorCost {
  double entries = 0;
  double operations = 0;
};
/// The cost of the Cholesky factorisation of a scalar matrix with this pattern.
[[nodiscard]] FactorCost factor_cost(const Graph& pattern, std::span<const int> order);

}  // namespace fieldcast::fem
