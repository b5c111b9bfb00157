#pragma once

#include <algorithm>
#include <vector>

#include "runtime/parallel/lanes.hpp"
#include "runtime/surrogate/neighbours.hpp"
#include "runtime/surrogate/whitener.hpp"

namespace fieldcast {

/// The largest sizes among the parts of a model.
struct Extents {
  std::size_t axes = 0;  ///< The number of inputs or of kernel coordinates.
  std::size_t features = 0;
  std::size_t neighbours = 0;

  void include(const Extents& part) {
    axes = std::max(axes, part.axes);
    features = std::max({features, part.features, part.neighbours});
    neighbours = std::max(neighbours, part.neighbours);
  }
};

/// All the memory that an evaluation writes to.
struct Workspace {
  explicit Workspace(const Extents& size)
      : units(Whitener::group, size.axes + 1),
        warped(size.axes),
        coordinates(size.axes),
        coordinate_slopes(size.axes),
        warped_slopes(size.axes),
        unit_slopes(2, size.axes + 1),
        features(Whitener::group, size.features + lane_group),
        kernel_slopes(3 * size.axes, size.features),
        neighbours(size.neighbours),
        system(size.neighbours + 2, size.neighbours) {}

  Rows units;  ///< A group of points scaled to the unit box, with room for one more input.
  std::vector<double> warped;
  std::vector<double> coordinates;
  std::vector<double> coordinate_slopes;
  std::vector<double> warped_slopes;
  Rows unit_slopes;
  Rows features;
  Rows kernel_slopes;
  std::vector<Neighbour> neighbours;
  Rows nearby{warped.size(), neighbours.size()};  ///< The neighbours' coordinates.
  Rows system;
};

}  // namespace fieldcast
