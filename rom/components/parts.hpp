#pragma once

#include "fem/solid/solid.hpp"

namespace fieldcast::rom {

/// A structure cut into the components that `[reduced.components]` names, each with its variants.
class Parts {
 public:
  struct State {
    std::string name;
    double prior = 1;
    /// These override the properties of the component's materials.
    std::optional<Expression> youngs_modulus;
    std::optional<Expression> poisson_ratio;
    std::optional<Expression> density;
  };
  struct Part {
    std::string name;
    std::vector<State> states;  ///< The first is pristine.
  };
  /// The DOF blocks that are shared by one set of components.
  struct Interface {
    std::vector<int> parts;
    std::vector<int> dof_blocks;
  };

  /// `nominal` must outlive this. Throws InputError unless each cell is in one component.
  Parts(const Section& reduced, const fem::Solid& nominal);

  [[nodiscard]] const std::vector<Part>& list() const { return parts_; }
  [[nodiscard]] const std::vector<Interface>& interfaces() const { return interfaces_; }

  /// The structure with each component in that state.
  [[nodiscard]] fem::Solid whole(std::span<const std::size_t> states) const;
  /// The same structure, constrained everywhere except in the interior of one component.
  [[nodiscard]] fem::Solid inside(int part, std::span<const std::size_t> states) const;

 private:
  void find_interfaces();
  void alter(fem::Solid& solid, std::span<const std::size_t> states) const;

  const fem::Solid& nominal_;
  std::vector<Part> parts_;
  std::vector<int> part_of_cell_;
  std::vector<Interface> interfaces_;
  std::vector<int> sole_part_;  ///< The part that owns each DOF block; -1 on an interface.
};

}  // namespace fieldcast::rom
