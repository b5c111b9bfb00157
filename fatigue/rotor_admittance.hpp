#pragma once

#include <Eigen/Core>

namespace fieldcast::fatigue {

/// How much of the turbulence at a point reaches a rotor's loads, at each multiple of the rotor's
/// speed. The wind on a blade is weighted in proportion to the radius and expanded in a Fourier
/// series of the azimuth. The values are the spectral densities of the terms that survive the sum
/// over the blades, divided by that of the wind at a point.
class RotorAdmittance {
 public:
  /// The multiples of the blade-passing frequency that are kept.
  static constexpr int passes = 4;

  explicit RotorAdmittance(int blades);

  struct Shares {
    double thrust = 0;  ///< For the thrust, over its slope with the wind speed.
    double tilt = 0;    ///< For the tilting moment, over that slope times the radius.
  };
  /// The shares that are shifted by `pass` times the blade-passing frequency, when the coherence
  /// between points one rotor radius apart is exp(-decay).
  [[nodiscard]] Shares operator()(int pass, double decay) const;

 private:
  Eigen::ArrayXXd thrust_;  ///< A row for each tabulated decay, and a column for each pass.
  Eigen::ArrayXXd tilt_;
};

}  // namespace fieldcast::fatigue
