#include "fem/solid/response/receptance.hpp"

#include <complex>

#include <Eigen/LU>

namespace fieldcast::fem {

Receptance::Receptance(const ModalBasis& basis, const Solid& solid)
    : eigenvalues(basis.eigenvalues),
      rates(basis.size()),
      loss_factor(solid.structure.damping.loss_factor(solid.inputs)),
      dampers(basis.size(), 0) {
  const auto& law = solid.structure.damping;
  const auto [mass, stiffness] = law(solid.inputs);
  for (int i = 0; i < basis.size(); ++i)
    rates[i] = mass + stiffness * eigenvalues[i] +
               (i < basis.rigid ? 0
                                : 2 * law.modal_ratio(solid.inputs, basis.hertz(i)) *
                                      std::sqrt(eigenvalues[i]));
  for (const auto& term : dampers_of(solid).terms) {
    const Vectors columns = term.columns.products(basis.shapes, solid.partition);
    dampers.conservativeResize(Eigen::NoChange, dampers.cols() + columns.rows());
    dampers.rightCols(columns.rows()) = columns.transpose();
  }
}

Eigen::MatrixXcd Receptance::operator()(double hertz, const Eigen::MatrixXcd& forces) const {
  const double angular = 2 * std::numbers::pi * hertz;
  // A mode that only a damper damps must not divide by zero at its own frequency.
  const double loss = hertz > 0 ? std::max(loss_factor, 1e-10) : 0;
  Eigen::VectorXcd inverses(eigenvalues.size());
  for (int i = 0; i < inverses.size(); ++i) {
    const std::complex own(eigenvalues[i] - angular * angular,
                           angular * rates[i] + loss * eigenvalues[i]);
    inverses[i] = std::conj(own) / std::norm(own);
  }
  Eigen::MatrixXcd coordinates = inverses.asDiagonal() * forces;
  if (dampers.cols() == 0 || hertz == 0) return coordinates;

  // Woodbury's formula.
  const Eigen::MatrixXcd yielding = inverses.asDiagonal() * dampers;
  Eigen::MatrixXcd coupling = dampers.transpose().lazyProduct(yielding);
  coupling.diagonal().array() += std::complex(0.0, -1 / angular);
  const Eigen::MatrixXcd reactions =
      coupling.partialPivLu().solve(Eigen::MatrixXcd(dampers.transpose().lazyProduct(coordinates)));
  coordinates -= yielding.lazyProduct(reactions);
  return coordinates;
}

Receptance Receptance::softened(const Eigen::VectorXd& shares) const {
  Receptance other = *this;
  other.eigenvalues.array() *= shares.array();
  other.rates.array() *= shares.array().sqrt();
  return other;
}

double Receptance::ratio(int mode) const {
  const double viscous = rates[mode] + (dampers.cols() > 0 ? dampers.row(mode).squaredNorm() : 0);
  return (viscous / std::sqrt(eigenvalues[mode]) + loss_factor) / 2;
}

void Receptance::require_damping(double low, double high, const Place& place) const {
  for (int i = 0; i < eigenvalues.size(); ++i)
    if (const double hertz = hertz_of(eigenvalues[i]);
        hertz >= low && hertz <= high && ratio(i) < 1e-6)
      throw InputError(
          place,
          "has no damping in its mode at {:.4g} Hz, so that resonance has no limit. Add "
          "some, such as damping = {{ ratio = 0.01 }}.",
          hertz);
}

Vectors with_damper_loads(const Solid& solid, Vectors loads) {
  for (const auto& damper : dampers_of(solid).terms) {
    loads.conservativeResize(Eigen::NoChange, loads.cols() + damper.signs.size());
    loads.rightCols(damper.signs.size()) = damper.columns.share(solid.partition);
  }
  return loads;
}

}  // namespace fieldcast::fem
