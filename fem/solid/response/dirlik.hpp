#pragma once

#include <array>

#include "fem/sn_curve.hpp"

namespace fieldcast::fem {

/// The moments of orders 0 to 4 of a one-sided spectral density, with the frequency in hertz.
using SpectralMoments = std::array<double, 5>;

/// Miner's sum for each second of a Gaussian stress, from Dirlik's distribution of rainflow ranges.
/// `pascals` is the size of the stress's unit.
[[nodiscard]] double dirlik_damage_rate(const SpectralMoments& moments, const SnCurve& curve,
                                        double pascals);

}  // namespace fieldcast::fem
