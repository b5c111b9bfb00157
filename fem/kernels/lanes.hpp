#pragma once

#include <Kokkos_Core.hpp>
#include <cstring>

#include "fem/kernels/diffusion.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace fieldcast::kernels {

/// The result of linear interpolation in a table.
template <typename Values>
struct OnPiece {
  Values value;
  Values rise;  ///< The change in value over the table's interval.
};

/// What a thread computes with: one value, or a vector of them. A kernel is written once for both.
struct OneLane {
  static constexpr int width = 1;
  using Values = double;

  KOKKOS_FORCEINLINE_FUNCTION static double load(const double* from) { return *from; }
  KOKKOS_FORCEINLINE_FUNCTION static void store(double* to, double value, int /*count*/) {
    *to = value;
  }
  /// Interpolates at `place` between entry `floor(within)` and the next, in the table that begins
  /// at `*start`.
  KOKKOS_FORCEINLINE_FUNCTION static OnPiece<double> interpolate(const double* tables,
                                                                 const int* start, double within,
                                                                 double place) {
    const int piece = static_cast<int>(within);
    const double* pair = tables + *start + piece;
    return {pair[0] + (place - piece) * (pair[1] - pair[0]), pair[1] - pair[0]};
  }
};

/// SIMD lanes, with intrinsics where compilers do not vectorise well.
struct VectorLanes {
#ifdef __AVX512F__
  static constexpr int width = lane_count;
#else
  /// GCC spills vectors that are wider than the registers to memory.
  static constexpr int width = lane_count / 2;
#endif
  using Values = double __attribute__((vector_size(width * sizeof(double))));

  static Values load(const double* from) {
    Values values;
    std::memcpy(&values, from, sizeof values);
    return values;
  }

#ifdef __AVX512F__
  static void store(double* to, Values values, int count) {
    _mm512_mask_storeu_pd(to, (1U << count) - 1, values);
  }
  /// Loading the pairs one by one is several times faster than gather instructions on many
  /// processors.
  static OnPiece<Values> interpolate(const double* tables, const int* start, Values within,
                                     Values place) {
    const __m256i piece = _mm512_cvttpd_epi32(within);
    alignas(32) unsigned index[width];
    _mm256_store_si256(
        reinterpret_cast<__m256i*>(index),
        _mm256_add_epi32(piece, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(start))));
    asm("" : "+m"(index));  // Reading them back is cheaper than picking them from the register.
    const auto pairs_from = [&](int lane) {
      const auto two = [&](int a) {
        return _mm256_loadu2_m128d(tables + index[a + 2], tables + index[a]);
      };
      return _mm512_insertf64x4(_mm512_castpd256_pd512(two(lane)), two(lane + 4), 1);
    };
    const Values even = pairs_from(0);
    const Values odd = pairs_from(1);
    const Values left = _mm512_unpacklo_pd(even, odd);
    const Values rise = _mm512_unpackhi_pd(even, odd) - left;
    return {left + (place - _mm512_cvtepi32_pd(piece)) * rise, rise};
  }
#else
  static void store(double* to, Values values, int count) {
    if (count >= width) {
      std::memcpy(to, &values, sizeof values);
      return;
    }
    for (int lane = 0; lane < width - 1; ++lane)
      if (lane < count) to[lane] = values[lane];
  }
  static OnPiece<Values> interpolate(const double* tables, const int* start, Values within,
                                     Values place) {
#ifdef __AVX2__
    const __m128i piece = _mm256_cvttpd_epi32(within);
    const auto index = reinterpret_cast<__v4su>(
        _mm_add_epi32(piece, _mm_loadu_si128(reinterpret_cast<const __m128i*>(start))));
    const Values even = _mm256_loadu2_m128d(tables + index[2], tables + index[0]);
    const Values odd = _mm256_loadu2_m128d(tables + index[3], tables + index[1]);
    const Values left = _mm256_unpacklo_pd(even, odd);
    const Values rise = _mm256_unpackhi_pd(even, odd) - left;
    return {left + (place - _mm256_cvtepi32_pd(piece)) * rise, rise};
#else
    OnPiece<Values> all{};
    for (int lane = 0; lane < width; ++lane) {
      const auto one = OneLane::interpolate(tables, start + lane, within[lane], place[lane]);
      all.value[lane] = one.value;
      all.rise[lane] = one.rise;
    }
    return all;
#endif
  }
#endif
};

}  // namespace fieldcast::kernels
