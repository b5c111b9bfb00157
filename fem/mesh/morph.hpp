#pragma once

#include <optional>

#include "fem/mesh/gmsh_model.hpp"

namespace fieldcast::fem {

/// Carries the nodes of one tessellation over to the same geometry with other dimensions. Points
/// and curves are followed exactly; surfaces and volumes stretch between their boundaries.
class Morph {
 public:
  /// `model` is the open geometry that `reference` was made from.
  Morph(Tessellation reference, const GmshModel& model);

  /// The reference's points on the open geometry, or nothing if that has other faces or edges.
  [[nodiscard]] std::optional<std::vector<Point>> fit(const GmshModel& model) const;

 private:
  Tessellation reference_;
  std::vector<std::vector<int>> nodes_;  ///< For each entity, the nodes that no lesser one has.
  std::vector<double> fraction_;         ///< For a node on a curve, how far along it lies.
  std::vector<std::string> topology_;
};

/// Whether moving the mesh's nodes to `points` leaves every cell fit to compute with.
[[nodiscard]] bool keeps_cells_sound(const Mesh& mesh, std::span<const Point> points);

}  // namespace fieldcast::fem
