#pragma once

#include <numbers>
#include "fem/algebra/solver.hpp"

namespace fieldcast::fem {

struct Modes {
  Eigen::VectorXd eigenvalues;  ///< Squared angular frequencies, ascending.
  Vectors shapes;               ///< This rank's rows, of unit modal mass.
};

[[nodiscard]] inline double hertz_of(double eigenvalue) {
  return std::sqrt(eigenvalue) / (2 * std::numbers::pi);
}

/// The lowest `count` elastic modes of the solver's matrix and `mass`, by Knyazev's LOBPCG, which
/// as a block method finds repeated eigenvalues. The rigid-body modes `rigid` are deflated. `guess`
/// holds up to `count` approximate shapes. Collective.
[[nodiscard]] Modes lowest_modes(Solver& solver, const Mass& mass, const Vectors& rigid, int count,
                                 const Vectors& guess, double tolerance);

/// The lowest modes from SLEPc. With a factorisation it uses shift-and-invert Krylov-Schur, and an
/// inertia count proves that no mode is missed. With multigrid it uses LOBPCG. Collective.
[[nodiscard]] Modes slepc_modes(Solver& solver, const Mass& mass, const Vectors& rigid, int count,
                                double tolerance);

/// The same for a restrained structure, whose "mass" is the indefinite `softening` of its loads.
/// The solver must be exact. Collective.
[[nodiscard]] Modes slepc_buckling_modes(Solver& solver, const Mass& softening, int count,
                                         double tolerance);

/// The lowest positive load factors at which the solver's matrix, less that factor times the
/// `softening`, is singular. It gives `count` of them, or at least the `required` lowest. The
/// shapes have unit softening. Throws WorkError if the loads buckle nothing. Collective.
[[nodiscard]] Modes buckling_modes(Solver& solver, const Mass& softening, int count, int required);

/// Approximations to the lowest modes: those of the coarse space, with lumped masses, from SLEPc's
/// Krylov-Schur method. There may be fewer than `count`. Collective.
[[nodiscard]] Vectors coarse_modes(Solver& solver, const Mass& mass,
                                   const Eigen::MatrixXd& free_motions, int count);

}  // namespace fieldcast::fem
