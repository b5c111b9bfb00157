#pragma once

#include <Eigen/Geometry>
#include <vector>

#include "fem/mesh/element.hpp"

namespace fieldcast::fem {

/// The cell size wanted at each place: the least that any of its sources allows. Sizes grow
/// steadily with the distance from a source, so that neighbouring cells are alike.
class SizeField {
 public:
  struct Source {
    Point centre;
    double size = 0;
    double radius = 0;  ///< The size is constant within this distance.
  };
  explicit SizeField(std::vector<Source> sources);

  [[nodiscard]] double operator()(const Point& point) const;
  [[nodiscard]] const std::vector<Source>& sources() const { return sources_; }

 private:
  /// The bounding box and least size of the sources in a subtree.
  struct Bound {
    Eigen::AlignedBox3d box;
    double size = 0;
  };
  void build(int node, int first, int last);
  void search(int node, int first, int last, const Point& point, double& least) const;

  std::vector<Source> sources_;
  std::vector<Bound> bounds_;  ///< A bounding-box tree, in heap order.
};

}  // namespace fieldcast::fem
