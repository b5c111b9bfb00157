#pragma once

#include <array>
#include <cmath>

namespace fieldcast::decks {

/// A point or a vector. Readers need no more algebra than this.
struct Triple : std::array<double, 3> {};

/// Three orthonormal, right-handed directions.
using Axes = std::array<Triple, 3>;
inline constexpr Axes global_axes{Triple{1, 0, 0}, Triple{0, 1, 0}, Triple{0, 0, 1}};

[[nodiscard]] inline Triple operator+(const Triple& a, const Triple& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
[[nodiscard]] inline Triple operator*(double factor, const Triple& a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}
[[nodiscard]] inline Triple operator-(const Triple& a, const Triple& b) { return a + -1 * b; }
[[nodiscard]] inline double dot(const Triple& a, const Triple& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
[[nodiscard]] inline Triple cross(const Triple& a, const Triple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
[[nodiscard]] inline double norm(const Triple& a) { return std::sqrt(dot(a, a)); }
/// A zero vector stays zero.
[[nodiscard]] inline Triple normalized(const Triple& a) {
  return norm(a) > 0 ? 1 / norm(a) * a : a;
}

/// The global vector that has these `components` along some axes.
[[nodiscard]] inline Triple along(const Axes& axes, const Triple& components) {
  return components[0] * axes[0] + components[1] * axes[1] + components[2] * axes[2];
}

/// The axes with the direction `x`, and with `in_xy` in their first plane. The last two are zero if
/// those are parallel.
[[nodiscard]] inline Axes axes_from(const Triple& x, const Triple& in_xy) {
  const Triple z = normalized(cross(x, in_xy));
  return {normalized(x), cross(z, normalized(x)), z};
}

}  // namespace fieldcast::decks
