#pragma once

#include <xsimd/xsimd.hpp>

namespace fieldcast {

/// A place in arrays that need not be aligned or padded: one vector's worth of them, or one number.
template <bool wide>
struct Stretch {
  std::size_t start;

  [[nodiscard]] auto of(const double* values) const {
    if constexpr (wide)
      return xsimd::load_unaligned(values + start);
    else
      return values[start];
  }
  void set(double* values, const auto& value) const {
    if constexpr (wide)
      value.store_unaligned(values + start);
    else
      values[start] = value;
  }
};

/// Calls `visit(Stretch)` over `count` numbers. On loops of ten or so, the compiler's own vector
/// code loses its gain in tests for overlap.
void for_each_stretch(std::size_t count, const auto& visit) {
  constexpr auto width = xsimd::batch<double>::size;
  std::size_t start = 0;
  for (; start + width <= count; start += width) visit(Stretch<true>{start});
  for (; start < count; ++start) visit(Stretch<false>{start});
}

}  // namespace fieldcast
