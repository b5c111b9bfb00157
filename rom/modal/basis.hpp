#pragma once

#include "fem/solid/system.hpp"

namespace fieldcast::rom {

/// A basis that diagonalises stiffness and mass, in ascending order of frequency: the rigid-body
/// modes, the lowest elastic modes, and residual vectors that represent the truncated modes.
struct ModalBasis {
  Eigen::VectorXd eigenvalues;
  fem::Vectors shapes;  ///< This rank's rows, of unit modal mass.
  int rigid = 0;
  int modes = 0;  ///< The number of true elastic modes, which follow the rigid ones.

  [[nodiscard]] int size() const { return static_cast<int>(eigenvalues.size()); }
  [[nodiscard]] double hertz(int shape) const { return fem::hertz_of(eigenvalues[shape]); }
};

/// Modal truncation augmentation: adds residual vectors, so that the static deflection under each
/// of `loads` is exact. Each further round adds a block of the Krylov sequence. Collective.
[[nodiscard]] ModalBasis complete_modes(fem::System& system, const fem::Modes& modes,
                                        const fem::Vectors& loads, int rounds);

}  // namespace fieldcast::rom
