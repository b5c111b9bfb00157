#pragma once

#include "fem/solid/modes/modal_basis.hpp"

namespace fieldcast::fem {

/// A structure's equations of steady vibration, in a modal basis.
struct Receptance {
  /// Collective.
  Receptance(const ModalBasis& basis, const Solid& solid);

  /// The complex modal coordinates under each column of modal `forces`.
  [[nodiscard]] Eigen::MatrixXcd operator()(double hertz, const Eigen::MatrixXcd& forces) const;
  /// The same structure, with each modal stiffness times its share.
  [[nodiscard]] Receptance softened(const Eigen::VectorXd& shares) const;
  /// The share of critical damping in one mode, without its coupling to the others.
  [[nodiscard]] double ratio(int mode) const;
  /// Throws InputError, at `place`, if a mode between two frequencies has no damping.
  void require_damping(double low, double high, const Place& place) const;

  Eigen::VectorXd eigenvalues;
  Eigen::VectorXd rates;  ///< Each mode's viscous damping.
  double loss_factor;
  Eigen::MatrixXd dampers;  ///< Their damping matrix is this times its transpose.
};

/// This rank's share of some `loads`, followed by those of the dampers, which need residual vectors
/// too.
[[nodiscard]] Vectors with_damper_loads(const Solid& solid, Vectors loads);

}  // namespace fieldcast::fem
