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

[[nodiscard]] ErrorEstimates estimates_of(std::vector<OutputError> errors);

/// Estimates the errors of a solid's outputs. An output's error is the product of two others: that
/// of the solution, and that of the output's adjoint, the solution under the load whose work is the
/// output. Summing that product over the cells without its signs keeps it from vanishing by chance.
///
/// All calls are collective. The solid must outlive it.
class Estimator {
 public:
  explicit Estimator(const Solid& solid);

  [[nodiscard]] OutputError of_mass(double mass) const;

  /// One for each of the lowest modes, whose nodal `shapes` have unit mass.
  [[nodiscard]] std::vector<OutputError> of_frequencies(const Eigen::VectorXd& eigenvalues,
                                                        const Vectors& shapes) const;

  /// From nodal forces to nodal displacements, column by column, to a percent or so.
  using Deflect = std::function<Vectors(const Vectors& forces)>;
  /// One for each quantity, of which `values` are those under the nodal `displacements`.
  [[nodiscard]] std::vector<OutputError> of_equilibrium(std::span<const Quantity> quantities,
                                                        std::span<const double> values,
                                                        const Vectors& displacements,
                                                        const Deflect& deflect) const;

  /// A state in a motion, and what a quantity reads in it.
  struct Instant {
    double time = 0;
    double value = 0;
    Vectors displacements;
  };
  struct OfMotion {
    std::vector<OutputError> errors;  ///< Of the size of each quantity, at its instant.
    double softening = 0;             ///< By what share the body may be too stiff.
  };
  /// With an instant for each quantity, and a column of `swings`: the free vibration that is most
  /// like it. A motion is taken for its own adjoint.
  [[nodiscard]] OfMotion of_motion(std::span<const Quantity> quantities,
                                   std::span<const Instant> instants, const Vectors& swings) const;

 private:
  [[nodiscard]] CellEnergies energies(const Vectors& displacements,
                                      std::span<const Excitation> causes) const;
  [[nodiscard]] OutputError judge(const Quantity& quantity, double value,
                                  const OutputFunctional& functional, const CellEnergies& energies,
                                  int column, Eigen::VectorXd shares) const;
  void add_local_error(OutputError& error, const OutputFunctional& functional, double size,
                       const CellEnergies& energies, int column) const;
  [[nodiscard]] OutputError summed(Eigen::VectorXd shares, double scale) const;

  const Solid& solid_;
  SurfaceMap surface_;
  std::vector<Singularity> places_;
  Eigen::VectorXd missing_volumes_;
};

}  // namespace fieldcast::fem
