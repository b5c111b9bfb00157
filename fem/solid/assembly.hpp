#pragma once

#include "fem/algebra/operator.hpp"
#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

class Assembler;
class Elements;

/// A solid's stiffness and mass. Each rank assembles its own rows. Collective.
class Matrices {
 public:
  struct Wanted {
    bool mass = false;
    /// Nodal displacements under the loads at time zero, whose stresses change the stiffness.
    const Vectors* prestress = nullptr;
  };
  Matrices(const Solid& solid, const Wanted& wanted);
  /// Assembles only some cells, from these `elements`.
  Matrices(const Solid& solid, const std::function<bool(int)>& has_cell, Elements& elements,
           bool with_mass);
  /// Assembles only one surface term.
  Matrices(const Solid& solid, const SurfaceTerm& surface_term);
  Matrices(const Matrices&) = delete;
  Matrices& operator=(const Matrices&) = delete;

  [[nodiscard]] const Operator& stiffness() const { return *stiffness_; }
  [[nodiscard]] const Mass& mass() const { return *mass_; }

 private:
  void take(Assembler& assembler, const Solid& solid);

  std::optional<Operator> stiffness_;
  std::optional<Mass> mass_;
};

/// Minus the geometric stiffness of a solid's loads, which cause these nodal `displacements`. Like
/// a mass, it is mostly scalar, and uses the pattern of the `stiffness`. Collective.
[[nodiscard]] Mass softening_of(const Solid& solid, const Vectors& displacements,
                                const Operator& stiffness);

/// The damping matrix of a solid's dampers.
[[nodiscard]] LowRank dampers_of(const Solid& solid);

}  // namespace fieldcast::fem
