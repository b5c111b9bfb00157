#pragma once

#include <array>
#include <cstring>
#include <type_traits>

#include "fem/algebra/partition.hpp"

/// SIMD operations across the columns of Vectors.
namespace fieldcast::fem {

/// A SIMD value that holds one row of `width` columns.
template <typename Scalar, int width>
struct LanesOf {
  using Type [[gnu::vector_size(width * sizeof(Scalar))]] = Scalar;
};
template <typename Scalar>
struct LanesOf<Scalar, 1> {
  using Type = Scalar;
};
template <typename Scalar, int width>
using Lanes = typename LanesOf<Scalar, width>::Type;

template <typename Scalar>
inline constexpr int register_lanes = std::max(EIGEN_MAX_ALIGN_BYTES, 16) / sizeof(Scalar);

/// A node's three rows of `width` adjacent columns.
template <typename Scalar, int width>
struct NodeValues {
  static constexpr int lanes = std::min(width, register_lanes<Scalar>);
  static constexpr int parts = width / lanes;
  using Part = Lanes<Scalar, lanes>;
  Part rows[3][parts];

  [[gnu::always_inline]] static NodeValues load(const Scalar* first, Eigen::Index stride) {
    NodeValues values;
    values.each([&](int i, int p) {
      std::memcpy(&values.rows[i][p], first + i * stride + p * lanes, sizeof(Part));
    });
    return values;
  }
  [[gnu::always_inline]] static NodeValues load(const VectorsOf<Scalar>& from, int node,
                                                int column) {
    return load(&from(3 * node, column), from.cols());
  }
  [[gnu::always_inline]] void store(VectorsOf<Scalar>& to, int node, int column) const {
    each([&](int i, int p) {
      std::memcpy(&to(3 * node + i, column + p * lanes), &rows[i][p], sizeof(Part));
    });
  }

  /// Adds `factor` × `other`.
  [[gnu::always_inline]] void add(Scalar factor, const NodeValues& other) {
    each([&](int i, int p) { rows[i][p] += factor * other.rows[i][p]; });
  }
  /// Adds `block` × `other`.
  [[gnu::always_inline]] void add(const Eigen::Matrix<Scalar, 3, 3, Eigen::RowMajor>& block,
                                  const NodeValues& other) {
    each([&](int i, int p) {
      rows[i][p] += block(i, 0) * other.rows[0][p] + block(i, 1) * other.rows[1][p] +
                    block(i, 2) * other.rows[2][p];
    });
  }

 private:
  [[gnu::always_inline]] static void each(const auto& action) {
#pragma GCC unroll 3
    for (int i = 0; i < 3; ++i) {
#pragma GCC unroll 8
      for (int p = 0; p < parts; ++p) action(i, p);
    }
  }
};

/// Covers `columns` with runs of 16, 8 and 1, calling `action(width, first_column)` for each with
/// the width as a compile-time constant.
void for_each_run(Eigen::Index columns, const auto& action) {
  int column = 0;
  for (; column + 16 <= columns; column += 16) action(std::integral_constant<int, 16>(), column);
  for (; column + 8 <= columns; column += 8) action(std::integral_constant<int, 8>(), column);
  for (; column < columns; ++column) action(std::integral_constant<int, 1>(), column);
}

}  // namespace fieldcast::fem
