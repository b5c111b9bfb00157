#pragma once

#include "fem/algebra/low_rank.hpp"
#include "fem/mesh/mesh.hpp"
#include "fem/solid/rigid.hpp"

namespace fieldcast::fem {

/// Spreads a force and a moment over faces, lines or points as the traction of least mean square,
/// like RBE3: a uniform part, and a part that is linear in the distance from the centroid. The
/// work-conjugate motions are the mean translation and rotation, so the faces stay free to deform.
class DistributingCoupling {
 public:
  DistributingCoupling(const Cells& cells, std::span<const Point> points);

  [[nodiscard]] double measure() const { return measure_; }
  [[nodiscard]] const Point& centroid() const { return centroid_; }
  /// The mean square distance from the centroid.
  [[nodiscard]] double reach_squared() const { return inertia_.trace() / 2 / measure_; }
  /// Projects on the rotations that it transmits: none at a point, and none about a line's axis.
  [[nodiscard]] Eigen::Matrix3d felt() const { return inverse_ * inertia_; }
  /// Whether it can carry each column of `moments`.
  [[nodiscard]] bool carries(const Eigen::MatrixXd& moments) const {
    return (moments - felt() * moments).norm() <= 1e-6 * moments.norm();
  }

  /// The traction at `point` under each unit force and each unit moment about the centroid.
  [[nodiscard]] Eigen::Matrix<double, 3, 6> tractions_at(const Point& point) const;
  /// The consistent nodal forces of tractions_at().
  [[nodiscard]] SparseColumns forces(const Cells& cells, std::span<const Point> points) const;

 private:
  double measure_ = 0;
  Point centroid_ = Point::Zero();
  Eigen::Matrix3d inertia_ = Eigen::Matrix3d::Zero();
  Eigen::Matrix3d inverse_ = Eigen::Matrix3d::Zero();  ///< The pseudo-inverse of `inertia_`.
};

}  // namespace fieldcast::fem
