#pragma once

#include "fatigue/load_patterns.hpp"
#include "fem/solid/response/receptance.hpp"

namespace fieldcast::fatigue {

/// A tower reduced to its modes: the transfer functions from the loads to the hub's motion and to
/// the bending moments at some horizontal sections.
class ReducedTower {
 public:
  /// It serves loads up to `band`, in hertz. softened() is available only if `softened` is set.
  /// Collective.
  ReducedTower(const fem::Solid& solid, const LoadPatterns& patterns,
               std::span<const double> section_levels, double band, bool softened = false);

  /// The natural frequencies that were computed, in hertz.
  [[nodiscard]] const std::vector<double>& frequencies() const { return frequencies_; }
  /// The time in which free vibration within the band dies down to a ten-thousandth.
  [[nodiscard]] double settling_time() const { return settling_time_; }

  /// A row for each of the hub's motions and for each moment, and a column for each load. There are
  /// two moments for each section: those that bend it towards x and towards y.
  [[nodiscard]] Eigen::MatrixXcd transfer(double hertz) const;
  [[nodiscard]] int hub_loads() const { return hub_loads_; }

  /// The same tower with each frequency lowered by its estimated discretisation error.
  [[nodiscard]] const ReducedTower& softened() const { return *softened_; }
  /// The estimated relative discretisation error of the first frequency.
  [[nodiscard]] double frequency_error() const { return frequency_error_; }

 private:
  int hub_loads_;
  std::vector<double> frequencies_;
  double settling_time_ = 0;
  std::optional<fem::Receptance> receptance_;
  fem::Vectors forces_;        ///< The modal forces of each load.
  Eigen::MatrixXcd readings_;  ///< A column for each row of a transfer.
  std::shared_ptr<const ReducedTower> softened_;
  double frequency_error_ = 0;
};

}  // namespace fieldcast::fatigue
