#pragma once

#include "fem/solid/system.hpp"

namespace fieldcast::rom {

/// Shapes that uncouple a solid's stiffness and mass, in ascending order: its free rigid motions,
/// its lowest modes, and then a few shapes that stand for all higher modes under given loads.
struct ModalBasis {
  Eigen::VectorXd eigenvalues;
  fem::Vectors shapes;  ///< This rank's rows, of unit modal mass.
  int rigid = 0;
  int modes = 0;  ///< The true elastic modes, after the rigid ones.

  [[nodiscard]] int size() const { return static_cast<int>(eigenvalues.size()); }
  [[nodiscard]] double hertz(int shape) const { return fem::hertz_of(eigenvalues[shape]); }
};

/// Completes `modes` so that the static deflection under each of `loads` is exact. With `rounds`
/// above one it adds the deflection under that shape's inertia, and so on. Collective.
[[nodiscard]] ModalBasis complete_modes(fem::System& system, const fem::Modes& modes,
                                        const fem::Vectors& loads, int rounds);

}  // namespace fieldcast::rom
