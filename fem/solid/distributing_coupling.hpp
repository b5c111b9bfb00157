#pragma once

#include "fem/algebra/low_rank.hpp"
#include "fem/mesh/mesh.hpp"
#include "fem/solid/rigid.hpp"

namespace fieldcast::fem {

/// Spreads a force and a moment over some faces, lines or points, as the traction of least mean
/// square. That is an even one, and one that grows with the distance from their centroid. Its work
/// defines the mean translation and rotation, so the faces stay free to deform.
class DistributingCoupling {
 public:
  DistributingCoupling(const Cells& cells, std::span<const Point> points);

  [[nodiscard]] double measure() const { return measure_; }
  [[nodiscard]] const Point& centroid() const { return centroid_; }
  /// The mean square distance from the centroid.
  [[nodiscard]] double reach_squared() const { return inertia_.trace() / 2 / measure_; }
  /// Keeps the rotations that it feels. A point feels none, and a straight line not its own.
  [[nodiscard]] Eigen::Matrix3d felt() const { return inverse_ * inertia_; }
  /// Whether it can carry each column of `moments`.
  [[nodiscard]] bool carries(const Eigen::MatrixXd& moments) const {
    return (moments - felt() * moments).norm() <= 1e-6 * moments.norm();
  }

  /// Under each component of a force and of a moment about the centroid.
  [[nodiscard]] Eigen::Matrix<double, 3, 6> tractions_at(const Point& point) const;
  /// The nodal forces of those tractions.
  [[nodiscard]] SparseColumns forces(const Cells& cells, std::span<const Point> points) const;

 private:
  double measure_ = 0;
  Point centroid_ = Point::Zero();
  Eigen::Matrix3d inertia_ = Eigen::Matrix3d::Zero();
  Eigen::Matrix3d inverse_ = Eigen::Matrix3d::Zero();  ///< Of the inertia, where it has one.
};

}  // namespace fieldcast::fem
