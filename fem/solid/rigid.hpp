#pragma once

#include <span>
#include <string>

#include "fem/mesh/element.hpp"

/// Small rigid motions, as a translation of some origin followed by a rotation about it.
namespace fieldcast::fem {

using Vector6 = Eigen::Matrix<double, 6, 1>;
using Matrix6 = Eigen::Matrix<double, 6, 6>;

/// The matrix that takes b to a × b.
[[nodiscard]] inline Eigen::Matrix3d cross_matrix(const Point& a) {
  return (Eigen::Matrix3d() << 0, -a.z(), a.y(), a.z(), 0, -a.x(), -a.y(), a.x(), 0).finished();
}

/// Transfers a rigid motion to the point at `offset`. The top rows give the displacement there.
[[nodiscard]] inline Matrix6 shift(const Point& offset) {
  Matrix6 result = Matrix6::Identity();
  result.topRightCorner<3, 3>() = -cross_matrix(offset);
  return result;
}

/// The geometric stiffness of a rigid arm, as in a pendulum. `force` is the internal force that
/// balances the load at its end.
[[nodiscard]] inline Matrix6 pendulum_stiffness(const Point& force, const Point& arm) {
  Matrix6 stiffness = Matrix6::Zero();
  stiffness.bottomRightCorner<3, 3>() = (force * arm.transpose() + arm * force.transpose()) / 2 -
                                        force.dot(arm) * Eigen::Matrix3d::Identity();
  return stiffness;
}

/// The stiffness against the tilt of a body of some rotary `inertia`, in a frame that turns at the
/// angular velocity `spin`.
[[nodiscard]] inline Eigen::Matrix3d tilting_stiffness(const Eigen::Matrix3d& inertia,
                                                       const Point& spin) {
  const Point momentum = inertia * spin;
  return momentum.dot(spin) * Eigen::Matrix3d::Identity() -
         (momentum * spin.transpose() + spin * momentum.transpose()) / 2 +
         cross_matrix(spin) * inertia * cross_matrix(spin);
}

/// The centre and radius (`reach`) of a set of points. Rotations are measured by the displacement
/// at that radius, so that all six rigid motions have one unit and can be compared.
struct RigidFrame {
  Point origin = Point::Zero();
  double reach = 1;

  /// The translation and rotation at `point` under each of the six motions.
  [[nodiscard]] Matrix6 at(const Point& point) const {
    Matrix6 result = shift(point - origin);
    result.rightCols<3>() /= reach;
    return result;
  }
};

/// Collects linear constraints on a rigid motion, to find their null space.
class RigidConstraints {
 public:
  void add(const Eigen::Matrix<double, 1, 6>& row) {
    if (const double size = row.squaredNorm(); size > 0) gram_ += row.transpose() * row / size;
  }
  /// An orthonormal basis of the motions that satisfy all the constraints.
  [[nodiscard]] Eigen::MatrixXd free_motions() const;

 private:
  Matrix6 gram_ = Matrix6::Zero();
};

[[nodiscard]] RigidFrame frame_of(std::span<const int> nodes, std::span<const Point> points);

/// Names the motions that some columns span: "slide along x and turn about z".
[[nodiscard]] std::string describe_motions(const Eigen::MatrixXd& motions);

}  // namespace fieldcast::fem
