#include "fem/kernels/packs.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast::kernels {
namespace {

/// Whether `row` has the same stencil as `model`, up to round-off in the mesh's coordinates.
bool repeats(const Grid& grid, int model, int row) {
  constexpr double rounding = 1e-10;
  const int begin = grid.starts[model];
  const int size = grid.starts[model + 1] - begin;
  if (grid.starts[row + 1] - grid.starts[row] != size ||
      std::abs(grid.volumes[row] - grid.volumes[model]) > rounding * grid.volumes[model])
    return false;
  double difference = 0;
  double scale = 0;
  for (int e = begin, other = grid.starts[row]; e < begin + size; ++e, ++other) {
    if (grid.columns[other] - row != grid.columns[e] - model) return false;
    difference += std::abs(grid.values[other] - grid.values[e]);
    scale += std::abs(grid.values[e]);
  }
  return difference <= rounding * scale;
}

int end_of_run(const Grid& grid, int first) {
  int end = first + 1;
  while (end < std::ssize(grid.volumes) && repeats(grid, first, end)) ++end;
  return end;
}

}  // namespace

bool fills_lanes_alone(const Grid& grid) {
  const int rows = static_cast<int>(grid.volumes.size());
  int runs = 0;
  for (int row = 0; row < rows; row = end_of_run(grid, row)) ++runs;
  return rows >= 3 * runs;
}

PackedMatrix pack_rows(const Grid& grid, int points, int pack_size) {
  PackedMatrix matrix;
  const int rows = static_cast<int>(grid.volumes.size());
  for (int row = 0, end = 0; row < rows; row = end) {
    end = end_of_run(grid, row);
    Pack pack{.first = row * points, .begin = static_cast<int>(matrix.weights.size())};
    for (int e = grid.starts[row]; e < grid.starts[row + 1]; ++e) {
      matrix.offsets.push_back((grid.columns[e] - row) * points);
      matrix.weights.push_back(grid.values[e]);
    }
    pack.end = static_cast<int>(matrix.weights.size());
    pack.inverse_volume = 1 / grid.volumes[row];
    for (; pack.first < end * points; pack.first += pack.count) {
      // A pack of several reads whole vectors, so it must not reach past the end of an array.
      const int room = (rows * points - pack.first) / lane_count * lane_count;
      pack.count = std::max(1, std::min({pack_size, end * points - pack.first, room}));
      matrix.packs.push_back(pack);
    }
  }
  return matrix;
}

}  // namespace fieldcast::kernels
