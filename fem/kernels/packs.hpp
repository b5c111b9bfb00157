#pragma once

#include <vector>

#include "fem/kernels/diffusion.hpp"

namespace fieldcast::kernels {

/// Neighbouring values that one stencil serves: the design points at one node, or the nodes of one
/// point along a line of a structured mesh.
struct Pack {
  int first;  ///< The index of its first value.
  int count;
  int begin;  ///< Its stencil, as a range of entries.
  int end;
  double inverse_volume;
};

/// A conduction matrix in which rows that repeat are stored once.
struct PackedMatrix {
  std::vector<Pack> packs;
  std::vector<int> offsets;  ///< From a value to its neighbour.
  std::vector<double> weights;
};

/// For arrays that hold `points` values at each node: 1 or `lane_count`.
[[nodiscard]] PackedMatrix pack_rows(const Grid& grid, int points, int pack_size);

}  // namespace fieldcast::kernels
