#pragma once

#include <Eigen/Core>
#include <array>
#include <numeric>

namespace fieldcast::fem {

/// Columns of a Cholesky factor that share their pattern, stored as one dense column-major panel.
/// BLAS would repack each panel on every call. These substitutions stream it once, a
/// few columns at a time, against `width` right-hand sides that are `packed` row by row.
template <typename Stored>
struct Supernode {
  Eigen::Index height;
  Eigen::Index columns;
  const Stored* values;

  template <int width>
  void forward(double* packed) const {
    Eigen::Index j = 0;
    for (; j + 6 <= columns; j += 6) forward<width, 6>(packed, j);
    for (; j + 3 <= columns; j += 3) forward<width, 3>(packed, j);
    for (; j < columns; ++j) forward<width, 1>(packed, j);
  }

  /// Changes only the first `columns` rows.
  template <int width>
  void backward(double* packed) const {
    Eigen::Index j = columns;
    for (; j >= 6; j -= 6) backward<width, 6>(packed, j - 6);
    for (; j >= 3; j -= 3) backward<width, 3>(packed, j - 3);
    for (; j >= 1; --j) backward<width, 1>(packed, j - 1);
  }

 private:
  template <int width, int count>
  void forward(double* __restrict packed, Eigen::Index j) const {
    using Row = Eigen::Array<double, width, 1>;
    const auto x = [&](Eigen::Index i) { return Eigen::Map<Row>(packed + i * width); };
    const Eigen::Index rows = height;
    const Stored* l = values + j * rows;
    std::array<Row, count> solved;
    for (int a = 0; a < count; ++a) {
      Row rest = x(j + a);
      for (int b = 0; b < a; ++b) rest -= l[b * rows + j + a] * solved[b];
      x(j + a) = solved[a] = rest * (1.0 / l[a * rows + j + a]);
    }
    for (Eigen::Index i = j + count; i < rows; ++i) {
      Row rest = x(i);
#pragma GCC unroll 8
      for (int a = 0; a < count; ++a) rest -= l[a * rows + i] * solved[a];
      x(i) = rest;
    }
  }

  template <int width, int count>
  void backward(double* __restrict packed, Eigen::Index j) const {
    using Row = Eigen::Array<double, width, 1>;
    const auto x = [&](Eigen::Index i) { return Eigen::Map<Row>(packed + i * width); };
    const Eigen::Index rows = height;
    const Stored* l = values + j * rows;
    std::array<Row, count> rest;
    for (int a = 0; a < count; ++a) rest[a] = x(j + a);
    Eigen::Index i = j + count;
    if constexpr (width == 1) {  // With one right-hand side, vectorise down the columns.
      using Run = Eigen::Array<double, 8, 1>;
      std::array<Run, count> sums;
      sums.fill(Run::Zero());
      for (; i + 8 <= rows; i += 8)
#pragma GCC unroll 8
        for (int a = 0; a < count; ++a)
          sums[a] += Eigen::Array<Stored, 8, 1>::Map(l + a * rows + i).template cast<double>() *
                     Run::Map(packed + i);
      for (int a = 0; a < count; ++a) rest[a] -= std::reduce(sums[a].begin(), sums[a].end());
    }
    for (; i < rows; ++i) {
      const Row known = x(i);
#pragma GCC unroll 8
      for (int a = 0; a < count; ++a) rest[a] -= l[a * rows + i] * known;
    }
    for (int a = count; a-- > 0;) {
      for (int b = a + 1; b < count; ++b) rest[a] -= l[a * rows + j + b] * rest[b];
      x(j + a) = rest[a] *= 1.0 / l[a * rows + j + a];
    }
  }
};

}  // namespace fieldcast::fem
