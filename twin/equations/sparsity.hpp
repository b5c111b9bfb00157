#pragma once

#include <cstdint>
#include <vector>

namespace fieldcast::twin {

/// Where a Jacobian may have entries, by compressed columns. The diagonal is among them.
struct Sparsity {
  /// `reads` lists, for each rate, the states that it depends on.
  explicit Sparsity(const std::vector<std::vector<int>>& reads);

  std::vector<std::int64_t> starts;
  std::vector<std::int64_t> rows;
  /// A column colouring: the columns of a group share no row, so one evaluation differences them
  /// all.
  std::vector<std::vector<int>> groups;
};

}  // namespace fieldcast::twin
