#include "runtime/surrogate/whitener.hpp"

#include <algorithm>

#include "runtime/parallel/batches.hpp"

namespace fieldcast {
namespace {

using ColumnBatch = xsimd::batch<double>;

constexpr std::size_t band_vectors = 4;
constexpr std::size_t band = band_vectors * ColumnBatch::size;

/// Where a row begins in the panels. Its entries lie `band` apart.
std::size_t row_start(std::size_t row) {
  const auto bands_above = row / band;
  return band * band * bands_above * (bands_above + 1) / 2 + row % band;
}

}  // namespace

Whitener::Whitener(std::span<const double> packed, std::size_t correlations, std::size_t terms)
    : size_(correlations + terms), signs_((size_ + band - 1) / band * band, 1.0) {
  std::fill_n(signs_.begin(), correlations, -1.0);
  panels_.resize(row_start(signs_.size()));
  auto entry = packed.begin();
  for (std::size_t row = 0; row < size_; ++row)
    for (std::size_t column = 0; column <= row; ++column)
      panels_[row_start(row) + column * band] = *entry++;
}

std::vector<double> Whitener::packed() const {
  std::vector<double> entries;
  entries.reserve(size_ * (size_ + 1) / 2);
  for (std::size_t row = 0; row < size_; ++row)
    for (std::size_t column = 0; column <= row; ++column)
      entries.push_back(panels_[row_start(row) + column * band]);
  return entries;
}

template <std::size_t count>
void Whitener::apply_together(const double* features, std::size_t stride, double* changes) const {
  std::array<ColumnBatch, count> totals;
  totals.fill(ColumnBatch(0.0));
  for (std::size_t top = 0; top < size_; top += band) {
    std::array<ColumnBatch, count * band_vectors> sums;
    sums.fill(ColumnBatch(0.0));
    const double* entries = panels_.data() + row_start(top);
    for (std::size_t column = 0; column < std::min(size_, top + band); ++column, entries += band) {
#pragma GCC unroll 24
      for (std::size_t i = 0; i < sums.size(); ++i)
        sums[i] = fma(ColumnBatch::load_aligned(entries + i % band_vectors * ColumnBatch::size),
                      ColumnBatch(features[i / band_vectors * stride + column]), sums[i]);
    }
#pragma GCC unroll 24
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const auto sign =
          ColumnBatch::load_aligned(&signs_[top + i % band_vectors * ColumnBatch::size]);
      totals[i / band_vectors] = fma(sign * sums[i], sums[i], totals[i / band_vectors]);
    }
  }
  for (std::size_t point = 0; point < count; ++point) changes[point] = sum_of_lanes(totals[point]);
}

void Whitener::apply(const Rows& features, std::size_t count, double* changes) const {
  if (count == group) return apply_together<group>(features[0], features.stride(), changes);
  for (std::size_t point = 0; point < count; ++point)
    apply_together<1>(features[point], 0, changes + point);
}

}  // namespace fieldcast
