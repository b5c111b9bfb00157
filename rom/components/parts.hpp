#pragma once

#include "fem/solid/solid.hpp"

namespace fieldcast::rom {

/// A structure cut into the components that `[reduced.components]` names, each with its variants.
class Parts {
 public:
  struct State {
    std::string name;
    double prior = 1;
    /// What takes the place of the properties of the component's materials.
    std::optional<Expression> youngs_modulus;
    std::optional<Expression> poisson_ratio;
    std::optional<Expression> density;
  };
  struct Part {
    std::string name;
    std::vector<State> states;  ///< The first is pristine.
  };
  /// The triples of unknowns that the same components share.
  struct Interface {
    std::vector<int> parts;
    std::vector<int> triples;
  };

  /// `nominal` must outlive this. Throws InputError unless each cell is in one component.
  Parts(const Section& reduced, const fem::Solid& nominal);

  [[nodiscard]] const std::vector<Part>& list() const { return parts_; }
  [[nodiscard]] const std::vector<Interface>& interfaces() const { return interfaces_; }

  /// The structure with each component in that state.
  [[nodiscard]] fem::Solid whole(std::span<const std::size_t> states) const;
  /// The same, held still everywhere but inside one component.
  [[nodiscard]] fem::Solid inside(int part, std::span<const std::size_t> states) const;

 private:
  void find_interfaces();
  void alter(fem::Solid& solid, std::span<const std::size_t> states) const;

  const fem::Solid& nominal_;
  std::vector<Part> parts_;
  std::vector<int> part_of_cell_;
  std::vector<Interface> interfaces_;
  std::vector<int> sole_part_;  ///< Of each triple; -1 on an interface.
};

}  // namespace fieldcast::rom
