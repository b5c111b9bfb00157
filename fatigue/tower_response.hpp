#pragma once

#include "fatigue/reduced_tower.hpp"

namespace fieldcast::fatigue {

/// A tower's steady response over one record.
class TowerResponse {
 public:
  TowerResponse(ReducedTower tower, Record record);

  [[nodiscard]] const Record& record() const { return record_; }

  /// A column for each moment, and a row for each harmonic. It leaves out the hub's tones.
  [[nodiscard]] Eigen::MatrixXcd moments(const HubLoad& hub, const WaveLoad& waves) const;
  /// A column for each moment, and a row for each sample of the record.
  [[nodiscard]] Eigen::ArrayXXd histories(const HubLoad& hub, const WaveLoad& waves) const;

 private:
  /// The moments, once the rotor's damping has acted on an undamped `response`.
  [[nodiscard]] Eigen::VectorXcd damped(const Eigen::VectorXcd& response,
                                        const Eigen::MatrixXcd& transfer, double hertz,
                                        const HubLoad& hub) const;

  ReducedTower tower_;
  Record record_;
  std::vector<Eigen::MatrixXcd> transfers_;  ///< One for each harmonic.
};

}  // namespace fieldcast::fatigue
