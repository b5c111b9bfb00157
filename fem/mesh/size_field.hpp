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
    double radius = 0;  ///< Within which the size does not grow.
  };
  explicit SizeField(std::vector<Source> sources);

  [[nodiscard]] double operator()(const Point& point) const;
  [[nodiscard]] const std::vector<Source>& sources() const { return sources_; }

 private:
  /// What a run of sources could allow at best.
  struct Bound {
    Eigen::AlignedBox3d box;
    double size = 0;
  };
  void build(int node, int first, int last);
  void search(int node, int first, int last, const Point& point, double& least) const;

  std::vector<Source> sources_;
  std::vector<Bound> bounds_;  ///< A binary heap over runs of sources.
};

}  // namespace fieldcast::fem
