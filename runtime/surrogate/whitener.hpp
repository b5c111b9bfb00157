#pragma once

#include <span>
#include <vector>
#include <xsimd/config/xsimd_config.hpp>

#include "runtime/parallel/lanes.hpp"

namespace fieldcast {

/// A lower-triangular matrix W that turns a point's features f (its correlations, then its trend
/// terms) into its variance. The squares in the first rows of W f are what the data explain, and
/// those in the other rows are what the trend's uncertainty adds.
class Whitener {
 public:
  /// The number of points that one pass over the matrix can serve without spilling registers.
  static constexpr std::size_t group = XSIMD_WITH_AVX512F ? 6 : 3;

  Whitener() = default;
  /// `packed` holds the rows one after another, each up to its diagonal.
  Whitener(std::span<const double> packed, std::size_t correlations, std::size_t terms);

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::vector<double> packed() const;

  /// The change in variance for each of the first `count` rows of `features`.
  void apply(const Rows& features, std::size_t count, double* changes) const;

 private:
  template <std::size_t count>
  void apply_together(const double* features, std::size_t stride, double* changes) const;

  std::size_t size_ = 0;
  AlignedVector panels_;  ///< Bands of rows, each stored column by column.
  AlignedVector signs_;
};

}  // namespace fieldcast
