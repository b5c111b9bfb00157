#pragma once

#include <array>

namespace fieldcast {

/// The coefficients that turn the stresses xx, yy, zz, xy, yz and xz into the elastic strain along
/// the `unit` direction, in an isotropic material.
[[nodiscard]] constexpr std::array<double, 6> strain_weights(const std::array<double, 3>& unit,
                                                             double modulus, double poisson) {
  std::array<double, 6> weights{};
  for (int i = 0; i < 3; ++i) {
    weights[i] = ((1 + poisson) * unit[i] * unit[i] - poisson) / modulus;
    weights[3 + i] = 2 * (1 + poisson) * unit[i] * unit[(i + 1) % 3] / modulus;
  }
  return weights;
}

}  // namespace fieldcast
