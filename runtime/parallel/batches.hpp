#pragma once

#include <cstddef>
#include <xsimd/xsimd.hpp>

namespace fieldcast {

// Later versions of xsimd have changed these two.

template <typename T>
[[gnu::always_inline]] inline T sum_of_lanes(const xsimd::batch<T>& values) {
#if XSIMD_VERSION_MAJOR < 9
  return hadd(values);
#else
  return reduce_add(values);
#endif
}

template <typename To, typename From>
[[gnu::always_inline]] inline xsimd::batch<To> bits_as(const xsimd::batch<From>& values) {
#if XSIMD_VERSION_MAJOR < 11
  return xsimd::bitwise_cast<xsimd::batch<To>>(values);
#else
  return xsimd::bitwise_cast<To>(values);
#endif
}

/// A position in arrays that need not be aligned or padded: one SIMD vector wide, or one number.
template <bool wide>
struct SimdSlice {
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

/// Calls `visit(SimdSlice)` over `count` numbers. On loops of ten or so, auto-vectorised code loses
/// its gain to run-time aliasing checks.
void for_each_slice(std::size_t count, const auto& visit) {
  constexpr auto width = xsimd::batch<double>::size;
  std::size_t start = 0;
  for (; start + width <= count; start += width) visit(SimdSlice<true>{start});
  for (; start < count; ++start) visit(SimdSlice<false>{start});
}

}  // namespace fieldcast
