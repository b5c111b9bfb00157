#pragma once

#include "fem/solid/quantity.hpp"
#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

/// A force or moment that the part of a structure beyond a plane exerts on the rest. It follows
/// from the virtual work of the internal forces when that part moves rigidly, so it is in
/// equilibrium with the loads on any mesh. All calls are collective. The arguments must outlive it.
class SectionCut {
 public:
  /// Throws InputError if the plane cuts nothing, or cuts something rigid.
  SectionCut(const Quantity& quantity, const Solid& solid);

  [[nodiscard]] double operator()(const Vectors& displacements) const;
  /// The internal forces that it sums.
  [[nodiscard]] Vectors forces(const Vectors& displacements) const;
  /// The virtual displacement.
  [[nodiscard]] const Vectors& motion() const { return motion_; }
  /// For each cell, 0 where that displacement has a kink that is no part of the cut, and else 1.
  [[nodiscard]] Eigen::VectorXd counted_cells() const;
  /// For each cell, the load or reaction near the plane that may count on its wrong side.
  [[nodiscard]] Eigen::VectorXd doubts(const Vectors& displacements) const;

 private:
  [[nodiscard]] double height(const Point& point) const {
    return normal_.dot(point - frame_.origin);
  }
  [[nodiscard]] bool is_beyond(const Point& point) const { return height(point) > margin_; }
  /// Whether some of its nodes are beyond the plane, and others are not.
  [[nodiscard]] bool crosses(std::span<const int> nodes) const;
  void correct_for_loads();

  const Quantity& quantity_;
  const Solid& solid_;
  RigidFrame frame_;
  Point normal_;
  double margin_;
  std::vector<bool> cut_;  ///< By cell, within the quantity's region.
  Vectors motion_;
  /// The cells cannot follow the jump in the virtual displacement. This is the work of their loads
  /// on the difference, and a bound on the error of its quadrature.
  double correction_ = 0;
  double correction_error_ = 0;
};

}  // namespace fieldcast::fem
