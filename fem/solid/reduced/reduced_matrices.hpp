#pragma once

#include "fem/solid/modes/mode_tracking.hpp"

namespace fieldcast::fem {

/// A structure's matrices, projected on a basis whose first vectors are the rigid-body modes.
struct ReducedMatrices {
  Eigen::MatrixXd stiffness;
  Eigen::MatrixXd mass;
  /// The matrices with the energy probes as test vectors, for estimating residuals.
  Eigen::MatrixXd probed_stiffness;
  Eigen::MatrixXd probed_mass;
  double own_mass = 0;  ///< Without the attached masses.
};

struct ReducedModes {
  Eigen::VectorXd eigenvalues;  ///< Ascending, and never below the full model's.
  Eigen::MatrixXd shapes;       ///< A column of coordinates for each mode, of unit modal mass.
  Eigen::VectorXd errors;       ///< The eigenvalues' relative errors, from the residuals.
};

/// The mass with the rigid-body modes condensed out, as in inertia relief.
struct ElasticMass {
  Eigen::MatrixXd mass;    ///< The condensed mass of the elastic vectors.
  Eigen::MatrixXd recoil;  ///< The rigid motion that cancels each vector's momentum.
};
[[nodiscard]] ElasticMass without_rigid_motion(const Eigen::MatrixXd& mass, int rigid);

/// The lowest `count` elastic modes, or as many as there are. Throws NotPositiveDefinite.
[[nodiscard]] ReducedModes reduced_modes(const ReducedMatrices& reduced, int rigid, int count);

/// Correlates the `modes` of `reduced` with a `reference`, which may be from a smaller basis.
[[nodiscard]] ModeCorrelation compare(const ReducedMatrices& reduced, int rigid,
                                      const ReducedModes& reference, const ReducedModes& modes);

}  // namespace fieldcast::fem
