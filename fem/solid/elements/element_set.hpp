#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "fem/mesh/selection.hpp"
#include "fem/solid/equation.hpp"
#include "fem/solid/material.hpp"

namespace fieldcast::fem {

class MemberElement;
struct Solid;

/// A member's cross-section at one place. Masses are for each unit of length or area.
struct SectionProperties {
  enum Mass { material, nonstructural, rotary_y, rotary_z };

  double size = 0;            ///< The area of a line's section, or a shell's thickness.
  Eigen::MatrixXd stiffness;  ///< From the generalised strains to the stress resultants.
  Eigen::Vector4d masses = Eigen::Vector4d::Zero();
  double mass_centre = 0;  ///< Its height above a shell's mid-surface.

  [[nodiscard]] double mass() const { return masses[material] + masses[nonstructural]; }
};

/// One term in the affine decomposition of an element set: the parts of its section that these
/// formulas of the inputs multiply. Either may be empty.
struct SectionPart {
  std::string stiffness;
  std::string mass;
};

/// The end of a beam that turns freely against its joint, except about the axes that are `carried`.
struct Hinge {
  int cell;
  int end;
  std::vector<Point> carried;
};

/// The structural members that one entry of a study, such as a `[[model.beams]]`, defines. A new
/// element type needs a subclass, a MemberElement, and one line in element_set.cpp.
class ElementSet {
 public:
  virtual ~ElementSet() = default;

  [[nodiscard]] virtual std::unique_ptr<MemberElement> make_element(const Solid& solid) const = 0;

  /// The whole section or, with its factors taken out, one `part` of it.
  [[nodiscard]] SectionProperties section(std::span<const double> inputs, const Locals& place,
                                          const SectionPart* part = nullptr) const;
  /// The terms of the affine decomposition. They hold while the reshaping inputs are constant.
  [[nodiscard]] std::vector<SectionPart> parts() const;
  [[nodiscard]] virtual bool is_reshaped_by(std::size_t input) const;
  [[nodiscard]] bool uses_input(std::size_t input) const;
  [[nodiscard]] bool varies_in_space() const;

  /// Whether its nodes have rotations, and how many more rotations lie within a cell.
  [[nodiscard]] virtual bool rotates() const { return true; }
  [[nodiscard]] virtual int inner_rotations(const Element& /*element*/) const { return 0; }
  /// The heights of a shell's bottom and top faces above its meshed surface.
  [[nodiscard]] virtual std::array<double, 2> faces(std::span<const double> /*inputs*/,
                                                    const Locals& /*place*/) const {
    return {};
  }
  [[nodiscard]] virtual std::vector<Hinge> hinges(const Mesh& /*mesh*/,
                                                  std::span<const int> /*cells*/,
                                                  std::span<const double> /*inputs*/) const {
    return {};
  }
  /// Whether a node may be constrained: it is no joint, and `neighbour` has all of its supports.
  using CanFollow = std::function<bool(int node, int neighbour)>;
  /// The constraints that the formulation needs between the nodes of its `cells`.
  [[nodiscard]] virtual std::vector<Equation> constraints(const Mesh& /*mesh*/,
                                                          std::span<const int> /*cells*/,
                                                          const CanFollow& /*can_follow*/) const {
    return {};
  }
  /// Throws InputError if the entry says too little for stresses to be found.
  virtual void require_stresses() const {}

  std::vector<int> materials;          ///< Indices into the study's. The first is its cells'.
  std::vector<Expression> dimensions;  ///< Of its section.
  Expression nonstructural_mass;
  bool twist_inertia = true;  ///< Whether a lumped mass includes the polar inertia.

 protected:
  /// If `unit`, each formula that the inputs only scale counts as 1.
  [[nodiscard]] virtual SectionProperties evaluate(std::span<const double> inputs,
                                                   const Locals& place, bool unit) const = 0;
  [[nodiscard]] static double value_of(const Expression& formula, std::span<const double> inputs,
                                       const Locals& place, bool unit);
  /// Takes the entry's material, which must be isotropic.
  const Material& use_isotropic(const Section& entry, std::span<const Material> all);

  /// The factor of each row of the stiffness, and of each mass.
  std::vector<std::string> stiffness_factors_;
  std::array<std::string, 4> mass_factors_{"1", "1", "1", "1"};
  /// Beside the dimensions: the formulas that those factors cover, and those that they do not.
  std::vector<Expression> scaling_;
  std::vector<Expression> reshaping_;
};

/// An element set, and the cells that it is on.
struct Members {
  std::shared_ptr<const ElementSet> set;
  Region region;
};

[[nodiscard]] std::vector<Members> read_members(const Section& model, std::span<const Input> inputs,
                                                std::span<const Material> materials);
/// What the study's members and joints make of the geometry's physical groups.
[[nodiscard]] GroupRoles group_roles(const Section& model, std::span<const Input> inputs);

using ElementSetReader = std::shared_ptr<const ElementSet>(const Section& entry,
                                                           std::span<const Input> inputs,
                                                           std::span<const Material> materials);
ElementSetReader read_rods, read_beams, read_shells;

}  // namespace fieldcast::fem
