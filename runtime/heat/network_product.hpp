#pragma once

#include <cstddef>
#include <xsimd/xsimd.hpp>

namespace fieldcast {

/// result = left * right, for small aligned matrices in row-major order. The rows of `right` and
/// `result` are `width` long, which is a whole number of vectors.
struct SmallProduct {
  using Batch = xsimd::batch<float>;

  const float* left;
  const float* right;
  float* result;
  std::size_t rows, inner, left_stride, width;

  void operator()() const {
    for (std::size_t column = 0; column < width;) {
      const auto vectors = (width - column) / Batch::size;
      column += vectors == 1                   ? strip<1, 8>(0, column)
                : vectors == 2 || vectors == 4 ? strip<2, 6>(0, column)
                                               : strip<3, 4>(0, column);
    }
  }

 private:
  /// Computes a strip of columns in tiles that fill sixteen registers, and returns its width.
  template <int vectors, int height>
  std::size_t strip(std::size_t row, std::size_t column) const {
    for (; row + height <= rows; row += height) tile<vectors, height>(row, column);
    if constexpr (height > 1) strip<vectors, height - 1>(row, column);
    return vectors * Batch::size;
  }

  template <int vectors, int height>
  void tile(std::size_t row, std::size_t column) const {
    Batch sums[height * vectors];
#pragma GCC unroll 12
    for (auto& sum : sums) sum = Batch(0.0F);
    for (std::size_t k = 0; k < inner; ++k) {
#pragma GCC unroll 8
      for (int r = 0; r < height; ++r) {
        const Batch factor(left[(row + r) * left_stride + k]);
#pragma GCC unroll 3
        for (int v = 0; v < vectors; ++v)
          sums[r * vectors + v] =
              fma(factor, Batch::load_aligned(right + k * width + column + v * Batch::size),
                  sums[r * vectors + v]);
      }
    }
#pragma GCC unroll 12
    for (int i = 0; i < height * vectors; ++i)
      sums[i].store_aligned(result + (row + i / vectors) * width + column +
                            i % vectors * Batch::size);
  }
};

}  // namespace fieldcast
