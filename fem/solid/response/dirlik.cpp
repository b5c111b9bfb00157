#include "fem/solid/response/dirlik.hpp"

#include <cmath>

namespace fieldcast::fem {

double dirlik_damage_rate(const SpectralMoments& moments, const SnCurve& curve, double pascals) {
  const auto& m = moments;
  if (!(m[0] > 0)) return 0;
  // The mean damage of a cycle whose range over twice the rms is `scale` times a random number of
  // that `density`.
  const auto mean_damage = [&](double scale, double reach, const auto& density) {
    constexpr int steps = 1000;
    double sum = 0;
    for (int i = 0; i < steps; ++i) {
      const double x = (i + 0.5) * reach / steps;
      sum += density(x) / curve.life(2 * std::sqrt(m[0]) * pascals * std::abs(scale) * x);
    }
    return sum * reach / steps;
  };
  const auto rayleigh = [](double x) { return x * std::exp(-x * x / 2); };
  const double peaks = std::sqrt(m[4] / m[2]);
  const double regularity = m[2] / std::sqrt(m[0] * m[4]);
  // In the narrow band, the distribution is Rayleigh's, and Dirlik's coefficients are 0 / 0.
  if (regularity > 1 - 1e-5) return peaks * mean_damage(1, 12, rayleigh);

  const double mean = m[1] / m[0] / peaks;
  const double d1 = 2 * (mean - regularity * regularity) / (1 + regularity * regularity);
  const double rest = 1 - regularity - d1 + d1 * d1;
  const double r = (regularity - mean - d1 * d1) / rest;
  const double d2 = rest / (1 - r);
  // Dirlik's formula for the exponential's scale reduces to this.
  const double q = 1.25 * d1;
  return peaks * (d1 * mean_damage(q, 60, [](double x) { return std::exp(-x); }) +
                  d2 * mean_damage(r, 12, rayleigh) + (1 - d1 - d2) * mean_damage(1, 12, rayleigh));
}

}  // namespace fieldcast::fem
