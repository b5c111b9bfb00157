#pragma once

#include "fem/mesh/adaptation.hpp"
#include "fem/solid/errors/output_functional.hpp"
#include "fem/solid/errors/recovery.hpp"
#include "fem/solid/errors/singularities.hpp"
#include "fem/solid/quantities.hpp"

namespace fieldcast::fem {

/// The error that the mesh leaves in one output, and where it arises.
struct OutputError {
  Band band;
  Indicators indicators;
};

/// Widens an error to the largest of the `changes` that each cell may hide from its output.
void widen_to(const Eigen::ArrayXd& changes, OutputError& error);

[[nodiscard]] ErrorEstimates estimates_of(std::vector<OutputError> errors);

/// Goal-oriented error estimation for a solid's outputs. An output's error is bounded by the
/// product of the energy errors of the solution and of the output's adjoint solution. The product
/// is summed cell by cell without signs, so that it cannot vanish by chance.
///
/// All calls are collective. The solid must outlive it.
class ErrorEstimator {
 public:
  explicit ErrorEstimator(const Solid& solid);

  [[nodiscard]] OutputError of_mass(const Quantity& quantity, double mass) const;

  /// The error of each natural frequency. The nodal `shapes` have unit modal mass.
  [[nodiscard]] std::vector<OutputError> of_frequencies(const Eigen::VectorXd& eigenvalues,
                                                        const Vectors& shapes) const;

  /// The energies of the solid's equilibrium under its loads, at these nodal `displacements`.
  [[nodiscard]] CellEnergies of_state(const Vectors& displacements) const;
  /// The error of each buckling load factor. The nodal `shapes` have unit geometric softening. The
  /// states are those of the scaled loads and, unless it is null, of the preload.
  [[nodiscard]] std::vector<OutputError> of_load_factors(const Eigen::VectorXd& factors,
                                                         const Vectors& shapes,
                                                         const CellEnergies& scaled,
                                                         const CellEnergies* preload) const;

  /// Solves for nodal displacements under each column of nodal forces, to about 1%.
  using AdjointSolver = std::function<Vectors(const Vectors& forces)>;
  /// The error of each static quantity. `values` are their values under the nodal `displacements`.
  [[nodiscard]] std::vector<OutputError> of_equilibrium(std::span<const Quantity> quantities,
                                                        std::span<const double> values,
                                                        const Vectors& displacements,
                                                        const AdjointSolver& solve_adjoint) const;

  /// The state at one time of a transient, and a quantity's value in it.
  struct Instant {
    double time = 0;
    double value = 0;
    Vectors displacements;
    double load_share = 1;  ///< See Excitation.
    double eigenvalue = 0;
  };
  struct OfMotion {
    std::vector<OutputError> errors;  ///< Each quantity's amplitude error.
    double softening = 0;             ///< The estimated relative excess of stiffness.
  };
  /// Takes an instant for each quantity, and a column of `free_shapes` with the nearest free
  /// vibration, or of zeros. The motion itself serves as the adjoint.
  [[nodiscard]] OfMotion of_motion(std::span<const Quantity> quantities,
                                   std::span<const Instant> instants,
                                   const Vectors& free_shapes) const;

 private:
  /// Turns errors that are summed over the body into 95% bands. bench/audit measures their
  /// coverage.
  static constexpr double sum_safety = 2;

  [[nodiscard]] CellEnergies energies(const Vectors& displacements,
                                      std::span<const Excitation> causes) const;
  [[nodiscard]] OutputError judge(const Quantity& quantity, double value,
                                  const OutputFunctional& functional, const CellEnergies& energies,
                                  int column, Eigen::VectorXd shares) const;
  void add_local_error(OutputError& error, const OutputFunctional& functional, double size,
                       const CellEnergies& energies, int column) const;
  [[nodiscard]] OutputError of_energy(const Quantity& quantity, double energy,
                                      const CellEnergies& energies,
                                      const Eigen::VectorXd& missed_work) const;
  [[nodiscard]] OutputError summed(Eigen::VectorXd shares, double scale) const;

  const Solid& solid_;
  SurfaceMap surface_;
  std::vector<Singularity> places_;
  Eigen::VectorXd missing_volumes_;
};

}  // namespace fieldcast::fem
