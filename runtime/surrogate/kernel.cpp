#include "runtime/surrogate/kernel.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numbers>
#include <stdexcept>
#include <string>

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

/// A covariance function's value, and its derivative with respect to half the squared distance.
struct Falloff {
  Lanes value;
  Lanes slope;
};

// A covariance function is a struct with its stored `name`, and `at`, which takes squared distances
// and must give the value 1 at zero. To add one, write the struct and list it in `Profiles` below.

struct GaussianProfile {
  static constexpr std::string_view name = "gaussian";
  static Falloff at(Lanes squared) {
    const auto value = decay(0.5 * squared);
    return {value, -value};
  }
};

struct CauchyProfile {
  static constexpr std::string_view name = "cauchy";
  static Falloff at(Lanes squared) {
    const auto value = 1.0 / (1.0 + 0.5 * squared);
    return {value, -value * value};
  }
};

struct Matern52Profile {
  static constexpr std::string_view name = "matern52";
  static Falloff at(Lanes squared) {
    const auto r = sqrt(5.0 * squared);
    const auto tail = decay(r);
    return {(1.0 + r + 5.0 / 3 * squared) * tail, -5.0 / 3 * (1.0 + r) * tail};
  }
};

struct Matern32Profile {
  static constexpr std::string_view name = "matern32";
  static Falloff at(Lanes squared) {
    const auto r = sqrt(3.0 * squared);
    const auto tail = decay(r);
    return {(1.0 + r) * tail, -3.0 * tail};
  }
};

struct ExponentialProfile {
  static constexpr std::string_view name = "exponential";
  static Falloff at(Lanes squared) {
    const auto r = sqrt(squared);
    const auto tail = decay(r);
    return {tail, -tail / max(r, Lanes(1e-100))};
  }
};

template <typename Function, bool with_slopes>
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
    const auto fall = Function::at(squared);
    fall.value.store_aligned(values + j);
    if constexpr (with_slopes)
      for (std::size_t axis = 0; axis < axes; ++axis)
        (fall.slope * offset(axis)).store_aligned(slopes + axis * slope_stride + j);
  }
}

template <typename Function, bool with_slopes>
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
      const auto fall = Function::at(offset * offset);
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

template <typename Function, bool with_slopes>
void kernel_row(const Kernel& kernel, const double* point, const Rows& centres, std::size_t count,
                double* values, double* slopes, std::size_t slope_stride) {
  if (kernel.is_additive())
    additive_row<Function, with_slopes>(kernel.axes, point, kernel.shares.data(), centres, count,
                                        values, slopes, slope_stride);
  else
    radial_row<Function, with_slopes>(kernel.axes, point, centres, count, values, slopes,
                                      slope_stride);
}

/// Compiles the vector loops for each covariance function, so that a row costs one indirect call.
template <typename... Functions>
struct ProfileList {
  static constexpr std::array names{Functions::name...};
  static constexpr std::array correlate{&kernel_row<Functions, false>...};
  static constexpr std::array differentiate{&kernel_row<Functions, true>...};
};

/// From the smoothest to the roughest: a fit also tries the neighbours of its best function.
using Profiles = ProfileList<GaussianProfile, CauchyProfile, Matern52Profile, Matern32Profile,
                             ExponentialProfile>;

}  // namespace

constinit const std::span<const std::string_view> profile_names = Profiles::names;

std::string_view profile_name(Profile profile) {
  return Profiles::names.at(static_cast<std::size_t>(profile));
}

Profile profile_named(std::string_view name) {
  const auto found = std::ranges::find(profile_names, name);
  if (found == profile_names.end())
    throw std::invalid_argument("No covariance function is named " + std::string(name));
  return static_cast<Profile>(found - profile_names.begin());
}

void Kernel::correlate(const double* point, const Rows& centres, std::size_t count,
                       double* values) const {
  Profiles::correlate[static_cast<std::size_t>(profile)](*this, point, centres, count, values,
                                                         nullptr, 0);
}

void Kernel::differentiate(const double* point, const Rows& centres, std::size_t count,
                           double* values, Rows& slopes) const {
  Profiles::differentiate[static_cast<std::size_t>(profile)](*this, point, centres, count, values,
                                                             slopes[0], slopes.stride());
}

}  // namespace fieldcast
