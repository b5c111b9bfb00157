#pragma once

#include <optional>

#include "core/section.hpp"
#include "fatigue/record.hpp"
#include "fem/mesh/selection.hpp"

namespace fieldcast::fatigue {

/// The force of the water on each metre of a pile.
struct WaveLoad {
  Eigen::MatrixXcd forces;  ///< The harmonics at each of the waves' levels, as columns.
  Eigen::Vector2d direction = Eigen::Vector2d::UnitX();
};

/// A study's `[model.waves]`: a linear, long-crested sea whose still surface is z = 0, acting on an
/// upright pile by Morison's equation.
class Waves {
 public:
  Waves(const Section& section, std::span<const Input> inputs);

  /// The surface of the pile, on which the waves act.
  [[nodiscard]] const fem::Selection& on() const { return on_; }
  /// The heights between which the load is interpolated linearly, from the surface to the bed.
  [[nodiscard]] const std::vector<double>& levels() const { return levels_; }

  [[nodiscard]] WaveLoad load(const Record& record, std::span<const double> inputs,
                              std::uint64_t seed) const;
  /// The load under a given elevation of the surface at the pile.
  [[nodiscard]] WaveLoad load(const Record& record, std::span<const double> inputs,
                              const Harmonics& surface) const;

  /// The name of the recorded channel that stands in for a spectrum, if there is one.
  [[nodiscard]] const std::optional<Setting>& elevation() const { return elevation_; }

 private:
  fem::Selection on_;
  double depth_;
  std::vector<double> levels_;
  std::optional<Setting> elevation_;
  Expression height_;
  Expression period_;
  Expression diameter_;
  std::optional<Expression> peakedness_;
  Expression direction_;
  Expression inertia_{2};
  Expression drag_{1};
  Expression water_density_{1025};
};

}  // namespace fieldcast::fatigue
