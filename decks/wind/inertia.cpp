#include "decks/wind/inertia.hpp"

namespace fieldcast::decks::wind {

void add_moment(PointMass& body, const Value& moment, const Triple& axis) {
  add_tensor(body, {moment}, {axis});
}

void add_tensor(PointMass& body, const std::array<Value, 6>& components, const Axes& axes) {
  constexpr std::array first{0, 1, 2, 0, 0, 1};
  constexpr std::array second{0, 1, 2, 1, 2, 2};
  for (int c = 0; c < 6; ++c) {
    const Triple& a = axes[first[c]];
    const Triple& b = axes[second[c]];
    for (int i = 0; i < 3; ++i)
      for (int j = i; j < 3; ++j)
        body.inertia[j][i] = body.inertia[i][j] =
            body.inertia[i][j] + (a[i] * b[j] + (c < 3 ? 0 : b[i] * a[j])) * components[c];
  }
}

PointMass body_of(int node, std::span<const Particle> particles, const Value& factor) {
  double total = 0;
  Triple moment{};
  for (const auto& [mass, offset] : particles) {
    total += mass;
    moment = moment + mass * offset;
  }
  PointMass body{node, factor * total, total > 0 ? 1 / total * moment : Triple{}};
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) {
      double sum = 0;
      for (const auto& [mass, offset] : particles) {
        const Triple arm = offset - body.offset;
        sum += mass * ((i == j ? dot(arm, arm) : 0) - arm[i] * arm[j]);
      }
      body.inertia[i][j] = factor * sum;
    }
  return body;
}

Axes shaft_axes(double tilt, double yaw) {
  const Triple side{-std::sin(yaw), std::cos(yaw), 0};
  const Triple shaft{std::cos(tilt) * std::cos(yaw), std::cos(tilt) * std::sin(yaw),
                     std::sin(tilt)};
  return {shaft, side, cross(shaft, side)};
}

Axes blade_axes(const Axes& shaft, double azimuth, double cone) {
  const Triple radial = along(shaft, {0, -std::sin(azimuth), std::cos(azimuth)});
  const Triple span = std::sin(cone) * shaft[0] + std::cos(cone) * radial;
  const Triple side = cross(radial, shaft[0]);
  return {cross(side, span), side, span};
}

}  // namespace fieldcast::decks::wind
