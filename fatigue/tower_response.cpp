#include "fatigue/tower_response.hpp"

#include <Eigen/LU>
#include <numbers>

namespace fieldcast::fatigue {

TowerResponse::TowerResponse(ReducedTower tower, Record record)
    : tower_(std::move(tower)), record_(std::move(record)), transfers_(record_.harmonics()) {
  for (int k = 0; k < record_.harmonics(); ++k) transfers_[k] = tower_.transfer(record_.hertz(k));
}

Eigen::VectorXcd TowerResponse::damped(const Eigen::VectorXcd& response,
                                       const Eigen::MatrixXcd& transfer, double hertz,
                                       const HubLoad& hub) const {
  // Aerodynamic damping couples the modes with rank two (Woodbury's formula).
  const int motions = tower_.hub_loads();
  const auto moments = transfer.rows() - motions;
  const auto dampers = hub.dampers.topRows(motions);
  const std::complex<double> rate(0, 2 * std::numbers::pi * hertz);
  const Eigen::MatrixX2cd yielding = rate * transfer.leftCols(motions).lazyProduct(dampers);
  const Eigen::Matrix2cd coupling =
      Eigen::Matrix2cd::Identity() + dampers.transpose().lazyProduct(yielding.topRows(motions));
  const Eigen::Vector2cd strokes =
      coupling.inverse() * dampers.transpose().lazyProduct(response.head(motions));
  return response.tail(moments) - yielding.bottomRows(moments).lazyProduct(strokes);
}

Eigen::MatrixXcd TowerResponse::moments(const HubLoad& hub, const WaveLoad& waves) const {
  const int first = tower_.hub_loads();
  const auto levels = waves.forces.cols();
  const auto rows = transfers_[0].rows();
  Eigen::MatrixXcd moments(record_.harmonics(), rows - first);
  Eigen::VectorXcd response(rows);
  for (int k = 0; k < record_.harmonics(); ++k) {
    const auto& transfer = transfers_[k];
    response.setZero();
    for (int axis = 0; axis < 2; ++axis)
      for (int level = 0; level < levels && waves.direction[axis] != 0; ++level)
        response += waves.direction[axis] * waves.forces(k, level) *
                    transfer.col(first + axis * levels + level);
    for (int load = 0; load < hub.harmonics.cols(); ++load)
      response += hub.harmonics(k, load) * transfer.col(load);
    moments.row(k) = damped(response, transfer, record_.hertz(k), hub);
  }
  return moments;
}

Eigen::ArrayXXd TowerResponse::histories(const HubLoad& hub, const WaveLoad& waves) const {
  const auto harmonics = moments(hub, waves);
  Eigen::ArrayXXd values(record_.samples(), harmonics.cols());
  for (int i = 0; i < values.cols(); ++i) values.col(i) = record_.history(harmonics.col(i));

  // A tone keeps its own frequency, as the nearest harmonic could miss a sharp resonance.
  for (const auto& [hertz, amplitudes] : hub.tones) {
    const auto transfer = tower_.transfer(hertz);
    Eigen::VectorXcd now =
        damped(transfer.leftCols<6>().lazyProduct(amplitudes), transfer, hertz, hub);
    const auto turn =
        std::polar(1.0, 2 * std::numbers::pi * hertz * record_.duration() / record_.samples());
    for (int sample = 0; sample < values.rows(); ++sample, now *= turn)
      values.row(sample) += now.real().array();
  }
  return values;
}

}  // namespace fieldcast::fatigue
