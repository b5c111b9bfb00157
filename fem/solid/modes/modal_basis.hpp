#pragma once

#include "fem/solid/system.hpp"

namespace fieldcast::fem {

/// A basis that diagonalises stiffness and mass, in ascending order of frequency: the rigid-body
/// modes, the lowest elastic modes, and residual vectors that represent the truncated modes.
struct ModalBasis {
  Eigen::VectorXd eigenvalues;
  Vectors shapes;  ///< This rank's rows, of unit modal mass.
  int rigid = 0;
  int modes = 0;  ///< The number of true elastic modes, which follow the rigid ones.

  [[nodiscard]] int size() const { return static_cast<int>(eigenvalues.size()); }
  [[nodiscard]] double hertz(int shape) const { return hertz_of(eigenvalues[shape]); }
};

/// The lowest elastic modes, up to and beyond a frequency. Throws WorkError if there are too many.
/// Collective.
[[nodiscard]] Modes modes_beyond(System& system, double hertz);

/// Modal truncation augmentation: adds residual vectors, so that the static deflection under each
/// of `loads` is exact. Each further round adds a block of the Krylov sequence. Collective.
[[nodiscard]] ModalBasis complete_modes(System& system, const Modes& modes, const Vectors& loads,
                                        int rounds);

}  // namespace fieldcast::fem
