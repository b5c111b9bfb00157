#pragma once

#include "fem/algebra/eigensolver.hpp"

namespace fieldcast::fem {

struct LanczosModes {
  Modes modes;
  /// If not, they are only a start for lowest_modes(), and there may be too few of them.
  bool converged = false;
  int accurate = 0;  ///< How many of the lowest have reached the tolerance.
  double most_negative =
      0;  ///< If the "mass" is indefinite: the inverse of the negative eigenvalue nearest to zero.
};

/// The lowest `count` elastic modes, by the block Lanczos method. The solver must be exact. It
/// takes less than half of LOBPCG's work, but cannot find more equal eigenvalues than its block has
/// vectors, or modes that lie many decades apart. Collective.
[[nodiscard]] LanczosModes lanczos_modes(Solver& solver, const Mass& mass, const Vectors& rigid,
                                         int count, double tolerance, int more_blocks = 0);

/// Whether the residuals of some modes put their eigenvalues within the tolerance. Lanczos's own
/// estimate holds only for an exact solver.
[[nodiscard]] bool are_accurate(const Modes& modes, Solver& solver, const Mass& mass,
                                double tolerance);

}  // namespace fieldcast::fem
