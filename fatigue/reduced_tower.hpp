#pragma once

#include "fatigue/waves.hpp"
#include "fatigue/wind.hpp"
#include "fem/solid/solid.hpp"

namespace fieldcast::fatigue {

/// A tower reduced to transfer functions, at each harmonic of a record, from the loads to the hub's
/// motion and to the bending moments at some horizontal sections.
class ReducedTower {
 public:
  /// `patterns` are from load_patterns(). softened() is available only if `softened` is set.
  /// Collective.
  ReducedTower(const fem::Solid& solid, const fem::Vectors& patterns,
               std::span<const double> section_levels, const Record& record, bool softened = false);

  /// The natural frequencies that were computed, in hertz.
  [[nodiscard]] const std::vector<double>& frequencies() const { return frequencies_; }

  /// Two columns for each section: the harmonics of the moments that bend it towards x and towards
  /// y. A load without harmonics is ignored.
  [[nodiscard]] Eigen::MatrixXcd moments(const Thrust& thrust, const WaveLoad& waves) const;

  /// The same tower with each frequency lowered by its estimated discretisation error.
  [[nodiscard]] const ReducedTower& softened() const { return *softened_; }
  /// The estimated relative discretisation error of the first frequency.
  [[nodiscard]] double frequency_error() const { return frequency_error_; }

 private:
  Record record_;
  std::vector<double> frequencies_;
  /// For each harmonic, a row for the hub's x and y and for each moment, and a column for each
  /// load.
  std::vector<Eigen::MatrixXcd> transfers_;
  std::shared_ptr<const ReducedTower> softened_;
  double frequency_error_ = 0;
};

}  // namespace fieldcast::fatigue
