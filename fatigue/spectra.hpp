#pragma once

/// One-sided spectral densities of wind and waves, per hertz.
namespace fieldcast::fatigue {

/// Kaimal's turbulence, as IEC 61400-1 scales it.
struct Kaimal {
  double mean_speed = 0;
  double deviation = 0;  ///< The standard deviation of the longitudinal speed.
  double height = 0;     ///< The hub height.

  /// `component` is 0 along the wind, 1 across it and 2 upward.
  [[nodiscard]] double density(double hertz, int component) const;
  [[nodiscard]] double variance(int component) const;
  /// The coherence of the wind at two points is exp(-this × their distance).
  [[nodiscard]] double coherence_decay(double hertz) const;
};

/// The JONSWAP spectrum of the sea's surface.
struct Jonswap {
  double height = 0;  ///< The significant wave height.
  double period = 0;  ///< The peak period.
  double peakedness = 3.3;

  [[nodiscard]] double density(double hertz) const;
};

/// The default peak enhancement factor for a significant height and a peak period.
[[nodiscard]] double usual_peakedness(double height, double period);

inline constexpr double standard_gravity = 9.80665;

/// Solves the dispersion relation of linear waves. The result is in radians per metre.
[[nodiscard]] double wave_number(double hertz, double depth);

}  // namespace fieldcast::fatigue
