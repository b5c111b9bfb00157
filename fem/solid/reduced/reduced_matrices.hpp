#pragma once

#include "fem/solid/modes/mode_tracking.hpp"

namespace fieldcast::fem {

/// A structure's matrices between the vectors of a basis. The rigid motions come first.
struct ReducedMatrices {
  Eigen::MatrixXd stiffness;
  Eigen::MatrixXd mass;
  /// The same between the energy probes and the basis.
  Eigen::MatrixXd probed_stiffness;
  Eigen::MatrixXd probed_mass;
  double own_mass = 0;  ///< Without the attached masses.
};

struct ReducedModes {
  Eigen::VectorXd eigenvalues;  ///< Ascending, and never below the full model's.
  Eigen::MatrixXd shapes;       ///< A column of coordinates for each mode, of unit modal mass.
  Eigen::VectorXd errors;       ///< Of the eigenvalues: relative, and estimated from the residuals.
};

/// An elastic mode carries just the rigid motion that leaves it without momentum.
struct ElasticMass {
  Eigen::MatrixXd mass;    ///< Between the other vectors, each with that motion.
  Eigen::MatrixXd recoil;  ///< That motion, with a column for each of them.
};
[[nodiscard]] ElasticMass without_rigid_motion(const Eigen::MatrixXd& mass, int rigid);

/// The lowest `count` elastic modes, or as many as there are. Throws NotPositiveDefinite.
[[nodiscard]] ReducedModes reduced_modes(const ReducedMatrices& reduced, int rigid, int count);

/// `modes` are those of `reduced`. The `reference` may be from when the basis was smaller.
[[nodiscard]] ModeCorrelation compare(const ReducedMatrices& reduced, int rigid,
                                      const ReducedModes& reference, const ReducedModes& modes);

}  // namespace fieldcast::fem
