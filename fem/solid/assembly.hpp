#pragma once

#include "fem/algebra/operator.hpp"
#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

/// A solid's stiffness and mass. Each rank assembles its own rows. Collective.
class Matrices {
 public:
  struct Wanted {
    bool mass = false;
    /// Nodal displacements under the loads at time zero, whose stresses change the stiffness.
    const Vectors* prestress = nullptr;
  };
  Matrices(const Solid& solid, const Wanted& wanted);
  Matrices(const Matrices&) = delete;
  Matrices& operator=(const Matrices&) = delete;

  [[nodiscard]] const Operator& stiffness() const { return *stiffness_; }
  [[nodiscard]] const Mass& mass() const { return *mass_; }

 private:
  std::optional<Operator> stiffness_;
  std::optional<Mass> mass_;
};

}  // namespace fieldcast::fem
