#pragma once

#include "fem/mesh/locator.hpp"
#include "fem/solid/elements/member_element.hpp"
#include "fem/solid/quantity.hpp"

namespace fieldcast::fem {

/// Where in a structure an output is read.
struct Site {
  Location location;
  /// The place in a member's section, if the point lies off its meshed line or surface.
  std::optional<Fibre> fibre;
  /// For a member's stress, the same point in the other cells that meet there.
  std::vector<Location> others;
  /// If it is set, the motion is this node's own, and `location` need not be near it.
  int node = -1;

  /// The displacement there or, if `turning`, the rotation.
  [[nodiscard]] NodalLayout::Weights motion(const NodalLayout& layout, bool turning = false) const;
};

/// For each cell, whether a quantity can be read in it. Throws InputError if it can in none.
[[nodiscard]] std::vector<bool> readable_cells(const Quantity& quantity, const Solid& solid);

/// Gives each slot whose motion a quantity reads, once, with its node and a cell for
/// site_at_node().
void for_each_read_motion(const Quantity& quantity, const Solid& solid,
                          const std::function<void(int node, int cell, int slot)>& visit);

/// The site of a quantity that has `at`. Throws InputError if that is not in the structure, or if
/// several members have their own stresses there.
[[nodiscard]] Site locate(const Quantity& quantity, const Solid& solid, const Locator& locator);

/// The site at one of a cell's nodes.
[[nodiscard]] Site site_at_node(const Mesh& mesh, int cell, int node);

/// The fibres among which a quantity takes the worst stress. The `member` must have read its state.
[[nodiscard]] std::vector<Fibre> fibres_for(const Quantity& quantity, const MemberElement& member,
                                            const Eigen::VectorXd& shapes);

}  // namespace fieldcast::fem
