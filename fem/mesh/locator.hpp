#pragma once

#include <Eigen/Geometry>

#include "core/error.hpp"
#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem {

[[nodiscard]] Eigen::AlignedBox3d bounding_box(const Mesh& mesh);

/// A point in terms of a mesh: a field's value there is its nodal values weighted by `shapes`.
struct Location {
  int cell = -1;
  Eigen::VectorXd shapes;
  Point nearest;  ///< The point itself, unless it lies outside the body.
};

/// Finds the cell that holds a point, or the nearest one. The mesh must outlive it.
class Locator {
 public:
  explicit Locator(const Mesh& mesh);

  [[nodiscard]] Location nearest(const Point& point) const;

  /// Throws InputError at `place` if the point is further outside than faceting explains.
  [[nodiscard]] Location find(const Point& point, const Place& place) const;

  /// Whether the point lies in one of the cells that are `chosen`.
  [[nodiscard]] bool holds(const Point& point, const std::function<bool(int)>& chosen) const;

 private:
  [[nodiscard]] bool holds(int box, int first, int last, const Point& point,
                           const std::function<bool(int)>& chosen) const;
  void build(int box, int first, int last);
  void search(int box, int first, int last, const Point& point, Location& best,
              double& distance) const;

  const Mesh& mesh_;
  std::vector<Eigen::AlignedBox3d> boxes_;  ///< A binary heap over runs of cells.
};

}  // namespace fieldcast::fem
