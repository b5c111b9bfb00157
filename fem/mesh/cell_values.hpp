#pragma once

#include <span>

#include "core/expression.hpp"
#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem {

using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The inverse of a cell's Jacobian. For a line or a face it is the pseudo-inverse, which gives the
/// gradient within it.
[[nodiscard]] Eigen::Matrix3d inverse_jacobian(const Eigen::Matrix3d& jacobian, int dimension);

/// A cell, face or line in space, at the points of its element's quadrature rule.
class CellValues {
 public:
  void map(const Cell& cell, std::span<const Point> points);
  /// Turns a member's lengths or areas into volumes.
  void scale_weights(double section_size) { weights_ *= section_size; }

  [[nodiscard]] int size() const { return static_cast<int>(element_->quadrature.size()); }
  /// The volume, area or length that a point stands for. Negative where a cell is inverted.
  [[nodiscard]] double weight(int q) const { return weights_[q]; }
  [[nodiscard]] const Eigen::VectorXd& weights() const { return weights_; }
  [[nodiscard]] const Eigen::VectorXd& shapes(int q) const {
    return element_->quadrature[q].shapes.values;
  }
  /// The shape values, with a row for each point.
  [[nodiscard]] const RowMatrix& shapes() const { return shapes_; }
  [[nodiscard]] Point position(int q) const { return positions_.col(q); }
  /// The tangents along the unit cell's axes, as columns.
  [[nodiscard]] Eigen::Matrix3d jacobian(int q) const;
  /// Of a face.
  [[nodiscard]] Point normal(int q) const;

  /// A row for each point, holding every node's d/dx, then d/dy, then d/dz.
  /// Computed on each call.
  [[nodiscard]] const RowMatrix& gradients();

  /// The least Jacobian determinant over the largest in size: 1 for an affine cell, and
  /// not positive for a folded one.
  [[nodiscard]] double distortion() const;

 private:
  void tabulate(const Element& element);

  const Element* element_ = nullptr;
  std::shared_ptr<const Element> part_;  ///< Keeps another from taking its address.
  RowMatrix shapes_;
  RowMatrix table_;   ///< A row for each node: its values, then its derivatives, at all points.
  RowMatrix mapped_;  ///< The same for the three coordinates.
  RowMatrix positions_;
  RowMatrix gradients_;
  Eigen::VectorXd weights_;
};

[[nodiscard]] inline Locals locals_at(const Point& point, double time = 0) {
  return {.x = point.x(), .y = point.y(), .z = point.z(), .t = time};
}

}  // namespace fieldcast::fem
