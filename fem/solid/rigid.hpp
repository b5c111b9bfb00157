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

/// The same motion as seen at `offset` from the origin. Its top rows are the displacement there.
[[nodiscard]] inline Matrix6 shift(const Point& offset) {
  Matrix6 result = Matrix6::Identity();
  result.topRightCorner<3, 3>() = -cross_matrix(offset);
  return result;
}

/// An origin among some points, and their reach from it. Measuring a rotation by how far it moves
/// a point at that reach gives all six motions one unit, so that they can be compared.
struct Frame {
  Point origin = Point::Zero();
  double reach = 1;

  /// The translation and rotation at `point` under each of the six motions.
  [[nodiscard]] Matrix6 at(const Point& point) const {
    Matrix6 result = shift(point - origin);
    result.rightCols<3>() /= reach;
    return result;
  }
};

/// Collects linear conditions on a rigid motion, to find what they leave free.
class Conditions {
 public:
  void add(const Eigen::Matrix<double, 1, 6>& row) {
    if (const double size = row.squaredNorm(); size > 0) gram_ += row.transpose() * row / size;
  }
  /// Orthonormal columns.
  [[nodiscard]] Eigen::MatrixXd free_motions() const;

 private:
  Matrix6 gram_ = Matrix6::Zero();
};

[[nodiscard]] Frame frame_of(std::span<const int> nodes, std::span<const Point> points);

/// Names the motions that some columns span: "slide along x and turn about z".
[[nodiscard]] std::string describe_motions(const Eigen::MatrixXd& motions);

}  // namespace fieldcast::fem
