#include "runtime/surrogate/kernel.hpp"

#include <cstdint>
#include <numbers>

#include "runtime/parallel/batches.hpp"

namespace fieldcast {
namespace {

using Lanes = xsimd::batch<double>;

/// exp(-x) for x >= 0, to rounding error. Most of a prediction is spent here, and the narrow range
/// spares the division and the special cases of a general exp. Stopping at 1e-100 keeps later
/// products clear of slow subnormal numbers.
[[gnu::always_inline]] inline Lanes decay(Lanes x) {
  // Adding this rounds to a whole number, and leaves that plus the exponent's bias in the low bits.
  constexpr double rounder = 0x1.8p52 + 1023;
  constexpr double ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;
  x = min(x, Lanes(230.0));
  const auto rounded = fma(x, Lanes(-std::numbers::log2e), Lanes(rounder));
  const auto twos = rounded - rounder;
  const auto rest = fma(twos, Lanes(-ln2_low), fms(twos, Lanes(-ln2_high), x));

  constexpr auto taylor = [] {
    std::array<double, 13> terms{1};
    for (std::size_t k = 1; k < terms.size(); ++k) terms[k] = terms[k - 1] / static_cast<double>(k);
    return terms;
  }();
  Lanes sum(taylor.back());
#pragma GCC unroll 12
  for (auto k = taylor.size() - 1; k > 0; --k) sum = fma(sum, rest, Lanes(taylor[k - 1]));
  return sum * bits_as<double>(bits_as<std::uint64_t>(rounded) << 52);
}

/// A profile's value, and its derivative by half the squared distance.
struct Falloff {
  Lanes value;
  Lanes slope;
};

template <Profile profile>
[[gnu::always_inline]] inline Falloff falloff(Lanes squared) {
  if constexpr (profile == Profile::gaussian) {
    const auto value = decay(0.5 * squared);
    return {value, -value};
  } else if constexpr (profile == Profile::cauchy) {
    const auto value = 1.0 / (1.0 + 0.5 * squared);
    return {value, -value * value};
  } else if constexpr (profile == Profile::matern52) {
    const auto r = sqrt(5.0 * squared);
    const auto tail = decay(r);
    return {(1.0 + r + 5.0 / 3 * squared) * tail, -5.0 / 3 * (1.0 + r) * tail};
  } else if constexpr (profile == Profile::matern32) {
    const auto r = sqrt(3.0 * squared);
    const auto tail = decay(r);
    return {(1.0 + r) * tail, -3.0 * tail};
  } else {
    const auto r = sqrt(squared);
    const auto tail = decay(r);
    return {tail, -tail / max(r, Lanes(1e-100))};
  }
}

template <Profile profile, bool with_slopes>
[[gnu::flatten]] void radial_row(std::size_t axes, const double* point, const Rows& centres,
                                 std::size_t count, double* values, double* slopes,
                                 std::size_t slope_stride) {
  const auto stride = centres.stride();
  const double* first = centres[0];
  for (std::size_t j = 0; j < padded(count); j += Lanes::size) {
    const auto offset = [&](std::size_t axis) {
      return point[axis] - Lanes::load_aligned(first + axis * stride + j);
    };
    Lanes squared(0.0);
    for (std::size_t axis = 0; axis < axes; ++axis)
      squared = fma(offset(axis), offset(axis), squared);
    const auto fall = falloff<profile>(squared);
    fall.value.store_aligned(values + j);
    if constexpr (with_slopes)
      for (std::size_t axis = 0; axis < axes; ++axis)
        (fall.slope * offset(axis)).store_aligned(slopes + axis * slope_stride + j);
  }
}

template <Profile profile, bool with_slopes>
[[gnu::flatten]] void additive_row(std::size_t axes, const double* point, const double* shares,
                                   const Rows& centres, std::size_t count, double* values,
                                   double* slopes, std::size_t slope_stride) {
  const auto stride = centres.stride(), block = axes * slope_stride;
  const double* first = centres[0];
  for (std::size_t j = 0; j < padded(count); j += Lanes::size) {
    // A factor's derivative needs the product of the others: those before it, then those after.
    Lanes before(1.0);
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const auto offset = point[axis] - Lanes::load_aligned(first + axis * stride + j);
      const auto fall = falloff<profile>(offset * offset);
      const auto factor = fma(Lanes(shares[axis]), fall.value - 1.0, Lanes(1.0));
      if constexpr (with_slopes) {
        double* slope = slopes + axis * slope_stride + j;
        (before * shares[axis] * fall.slope * offset).store_aligned(slope);
        (before * (fall.value - 1.0)).store_aligned(slope + block);
        factor.store_aligned(slope + 2 * block);
      }
      before *= factor;
    }
    before.store_aligned(values + j);
    if constexpr (with_slopes) {
      Lanes after(1.0);
      for (auto axis = axes; axis-- > 0;) {
        double* slope = slopes + axis * slope_stride + j;
        (after * Lanes::load_aligned(slope)).store_aligned(slope);
        (after * Lanes::load_aligned(slope + block)).store_aligned(slope + block);
        after *= Lanes::load_aligned(slope + 2 * block);
      }
    }
  }
}

template <bool with_slopes>
void kernel_row(const Kernel& kernel, const double* point, const Rows& centres, std::size_t count,
                double* values, double* slopes, std::size_t slope_stride) {
  const auto run = [&]<Profile profile>() {
    if (kernel.is_additive())
      additive_row<profile, with_slopes>(kernel.axes, point, kernel.shares.data(), centres, count,
                                         values, slopes, slope_stride);
    else
      radial_row<profile, with_slopes>(kernel.axes, point, centres, count, values, slopes,
                                       slope_stride);
  };
  switch (kernel.profile) {
    case Profile::gaussian:
      return run.template operator()<Profile::gaussian>();
    case Profile::cauchy:
      return run.template operator()<Profile::cauchy>();
    case Profile::matern52:
      return run.template operator()<Profile::matern52>();
    case Profile::matern32:
      return run.template operator()<Profile::matern32>();
    case Profile::exponential:
      return run.template operator()<Profile::exponential>();
  }
}

}  // namespace

void Kernel::correlate(const double* point, const Rows& centres, std::size_t count,
                       double* values) const {
  kernel_row<false>(*this, point, centres, count, values, nullptr, 0);
}

void Kernel::differentiate(const double* point, const Rows& centres, std::size_t count,
                           double* values, Rows& slopes) const {
  kernel_row<true>(*this, point, centres, count, values, slopes[0], slopes.stride());
}

}  // namespace fieldcast
