#include "fatigue/spectra.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace fieldcast::fatigue {

double Kaimal::variance(int component) const {
  constexpr std::array shares{1.0, 0.8, 0.5};
  return std::pow(shares.at(component) * deviation, 2);
}

double Kaimal::density(double hertz, int component) const {
  constexpr std::array lengths{8.1, 2.7, 0.66};
  const double time = lengths.at(component) * 0.7 * std::min(height, 60.0) / mean_speed;
  return 4 * variance(component) * time / std::pow(1 + 6 * hertz * time, 5.0 / 3);
}

double Kaimal::coherence_decay(double hertz) const {
  const double length = 8.1 * 0.7 * std::min(height, 60.0);
  return 12 * std::sqrt(std::pow(hertz / mean_speed, 2) + std::pow(0.12 / length, 2));
}

double Jonswap::density(double hertz) const {
  const double ratio = hertz * period;
  if (ratio < 0.1) return 0;
  const double width = ratio <= 1 ? 0.07 : 0.09;
  const double inverse_fourth = 1 / (ratio * ratio * ratio * ratio);
  const double enhancement = std::pow(peakedness, std::exp(-std::pow((ratio - 1) / width, 2) / 2));
  return (1 - 0.287 * std::log(peakedness)) * 5 / 16 * height * height * inverse_fourth / hertz *
         std::exp(-1.25 * inverse_fourth) * enhancement;
}

double usual_peakedness(double height, double period) {
  const double mildness = period / std::sqrt(height);
  return mildness <= 3.6 ? 5 : mildness > 5 ? 1 : std::exp(5.75 - 1.15 * mildness);
}

double wave_number(double hertz, double depth) {
  // Newton's method for x tanh x = deep, from a guess that is right in both limits.
  const double deep = std::pow(2 * std::numbers::pi * hertz, 2) * depth / standard_gravity;
  double x = deep / std::sqrt(std::tanh(deep));
  for (int step = 0; step < 4 && deep < 20; ++step) {
    const double slope = std::tanh(x);
    x -= (x * slope - deep) / (slope + x * (1 - slope * slope));
  }
  return x / depth;
}

}  // namespace fieldcast::fatigue
