#pragma once

#include <array>

#include "fem/solid/rigid.hpp"

namespace fieldcast::fem {

/// The components xx, yy, zz, xy, yz, xz.
using Stress = Vector6;
/// Mandel notation: xx, yy, zz, and √2 times xy, yz, xz, so that dot products give work.
using Mandel = Vector6;

/// The two axes of each component, and the component of each pair of axes.
inline constexpr std::array<std::pair<int, int>, 6> mandel_axes{
    {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {1, 2}, {0, 2}}};
inline constexpr std::array<std::array<int, 3>, 3> stress_index{{{0, 3, 5}, {3, 1, 4}, {5, 4, 2}}};

[[nodiscard]] Mandel to_mandel(const Eigen::Matrix3d& tensor);
[[nodiscard]] Eigen::Matrix3d from_mandel(const Mandel& vector);
[[nodiscard]] Stress components_of(const Eigen::Matrix3d& tensor);

/// The matrix that takes a tensor e to A e Aᵀ, in Mandel notation.
[[nodiscard]] Matrix6 mandel_map(const Eigen::Matrix3d& a);
/// The same in a plane, for the components xx, yy and √2 xy.
[[nodiscard]] Eigen::Matrix3d plane_mandel_map(const Eigen::Matrix2d& a);

[[nodiscard]] double von_mises(const Stress& stress);
/// The matrix whose product with a stress has the von Mises stress as its Euclidean norm.
[[nodiscard]] Matrix6 distortion_map();
/// In ascending order.
[[nodiscard]] Point principal_stresses(const Stress& stress);

}  // namespace fieldcast::fem
