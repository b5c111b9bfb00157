#include "fem/solid/mandel.hpp"

#include <numbers>

#include <Eigen/Eigenvalues>

namespace fieldcast::fem {

Stress components_of(const Eigen::Matrix3d& tensor) {
  Stress components;
  for (int c = 0; c < 6; ++c) components[c] = tensor(mandel_axes[c].first, mandel_axes[c].second);
  return components;
}

Mandel to_mandel(const Eigen::Matrix3d& tensor) {
  Mandel vector = components_of(tensor);
  vector.tail<3>() *= std::numbers::sqrt2;
  return vector;
}

Eigen::Matrix3d from_mandel(const Mandel& vector) {
  Eigen::Matrix3d tensor;
  for (int c = 0; c < 6; ++c) {
    const auto [i, j] = mandel_axes[c];
    tensor(i, j) = tensor(j, i) = vector[c] * (c < 3 ? 1 : std::numbers::sqrt2 / 2);
  }
  return tensor;
}

Matrix6 mandel_map(const Eigen::Matrix3d& a) {
  Matrix6 map;
  for (int c = 0; c < 6; ++c)
    map.col(c) = to_mandel(a * from_mandel(Mandel::Unit(c)) * a.transpose());
  return map;
}

Eigen::Matrix3d plane_mandel_map(const Eigen::Matrix2d& a) {
  constexpr double root = std::numbers::sqrt2;
  Eigen::Matrix3d map;
  for (int i = 0; i < 2; ++i)
    map.row(i) << a(i, 0) * a(i, 0), a(i, 1) * a(i, 1), root * a(i, 0) * a(i, 1);
  map.row(2) << root * a(0, 0) * a(1, 0), root * a(0, 1) * a(1, 1),
      a(0, 0) * a(1, 1) + a(0, 1) * a(1, 0);
  return map;
}

Matrix6 distortion_map() {
  Matrix6 map = std::numbers::sqrt3 * Matrix6::Identity();
  for (int i = 0; i < 3; ++i)
    map.row(i) = (Vector6::Unit(i) - Vector6::Unit((i + 1) % 3)) / std::numbers::sqrt2;
  return map;
}

Point principal_stresses(const Stress& stress) {
  Eigen::Matrix3d tensor;
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) tensor(i, j) = stress[stress_index[i][j]];
  return Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(tensor, Eigen::EigenvaluesOnly)
      .eigenvalues();
}

double von_mises(const Stress& s) {
  const Point differences(s[0] - s[1], s[1] - s[2], s[2] - s[0]);
  return std::sqrt(differences.squaredNorm() / 2 + 3 * s.tail<3>().squaredNorm());
}

}  // namespace fieldcast::fem
