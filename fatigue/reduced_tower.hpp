#pragma once

#include "fatigue/waves.hpp"
#include "fatigue/wind.hpp"
#include "fem/solid/solid.hpp"

namespace fieldcast::fatigue {

/// An upright structure, reduced to the response of its hub and of the bending moments across some
/// level sections, at each harmonic of a record.
class ReducedTower {
 public:
  /// `patterns` are from load_patterns(). It is `softened` too if that is set. Collective.
  ReducedTower(const fem::Solid& solid, const fem::Vectors& patterns,
               std::span<const double> section_levels, const Record& record, bool softened = false);

  /// Of the modes that were found, in hertz.
  [[nodiscard]] const std::vector<double>& frequencies() const { return frequencies_; }

  /// For each section, the harmonics of the moments that lean it towards x and towards y, as two
  /// columns. A load without harmonics is absent.
  [[nodiscard]] Eigen::MatrixXcd moments(const Thrust& thrust, const WaveLoad& waves) const;

  /// The same tower with each frequency at the low end of the band that the mesh leaves it.
  [[nodiscard]] const ReducedTower& softened() const { return *softened_; }
  /// The width of the first frequency's band, as a share of it.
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
