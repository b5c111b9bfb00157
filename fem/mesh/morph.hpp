#pragma once

#include <optional>

#include "fem/mesh/gmsh_model.hpp"

namespace fieldcast::fem {

/// Mesh morphing: moves the nodes of a tessellation onto the same geometry with other dimensions.
/// Points and curves are followed exactly; surfaces and volumes stretch between their boundaries.
class Morph {
 public:
  /// `model` is the open geometry that `reference` was made from.
  Morph(Tessellation reference, const GmshModel& model);

  /// The morphed points on the open geometry, or nothing if its topology has changed.
  [[nodiscard]] std::optional<std::vector<Point>> fit(const GmshModel& model) const;

 private:
  Tessellation reference_;
  std::vector<std::vector<int>> nodes_;  ///< Each entity's interior nodes.
  std::vector<double> fraction_;         ///< For a node on a curve, how far along it lies.
  std::vector<std::string> topology_;
};

/// Whether moving the mesh's nodes to `points` leaves the quality of every cell acceptable.
[[nodiscard]] bool keeps_cells_sound(const Mesh& mesh, std::span<const Point> points);

}  // namespace fieldcast::fem
