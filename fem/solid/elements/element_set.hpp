#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "fem/algebra/block_matrix.hpp"
#include "fem/mesh/selection.hpp"

namespace fieldcast::fem {

class MemberElement;
struct Material;
struct Solid;

/// A multi-point constraint. The node's displacement is the weighted sum of its masters', plus
/// `freedom` times three unknowns of its own. A master must not be constrained itself.
struct NodeConstraint {
  int node;
  std::vector<std::pair<int, double>> masters;
  Block freedom = Block::Zero();  ///< Its columns are orthonormal or zero.
};

/// The structural members that one entry of a study, such as a `[[model.rods]]`, defines. A new
/// element type needs a subclass, a MemberElement, and one line in element_set.cpp.
class ElementSet {
 public:
  virtual ~ElementSet() = default;

  /// The area of a line's section, or a face's thickness.
  [[nodiscard]] virtual double section_size(std::span<const double> inputs) const = 0;
  [[nodiscard]] virtual bool uses_input(std::size_t index) const = 0;
  [[nodiscard]] virtual std::unique_ptr<MemberElement> make_element(
      const Solid& solid, const Material* stand_in) const = 0;

  /// Whether a node may be constrained: it is no joint, and `neighbour` has all of its supports.
  using CanFollow = std::function<bool(int node, int neighbour)>;
  /// The constraints that the formulation needs between the nodes of its `cells`.
  [[nodiscard]] virtual std::vector<NodeConstraint> constraints(
      const Mesh& mesh, std::span<const int> cells, const CanFollow& can_follow) const = 0;
};

/// An element set, with the keys that all kinds share.
struct Members {
  std::shared_ptr<const ElementSet> set;
  Region region;
  int material;  ///< An index into the study's materials.
};

[[nodiscard]] std::vector<Members> read_members(const Section& model,
                                                std::span<const Input> inputs);
/// The physical groups that the member entries name, whose cells the mesh must keep.
[[nodiscard]] MemberGroups member_groups(const Section& model);

[[nodiscard]] std::shared_ptr<const ElementSet> read_rods(const Section& section,
                                                          std::span<const Input> inputs);

}  // namespace fieldcast::fem
