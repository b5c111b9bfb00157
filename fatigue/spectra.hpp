#pragma once

/// One-sided spectra of wind and waves, for each hertz.
namespace fieldcast::fatigue {

/// Kaimal's turbulence, as IEC 61400-1 scales it.
struct Kaimal {
  double mean_speed = 0;
  double deviation = 0;  ///< Of the speed along the wind.
  double height = 0;     ///< Of the hub.

  /// `component` is 0 along the wind, 1 across it and 2 upward.
  [[nodiscard]] double density(double hertz, int component) const;
  [[nodiscard]] double variance(int component) const;
};

/// The JONSWAP spectrum of the sea's surface.
struct Jonswap {
  double height = 0;  ///< The significant one.
  double period = 0;  ///< At the peak.
  double peakedness = 3.3;

  [[nodiscard]] double density(double hertz) const;
};

/// JONSWAP's peakedness for a sea of that steepness.
[[nodiscard]] double usual_peakedness(double height, double period);

inline constexpr double standard_gravity = 9.80665;

/// Of a linear wave, in radians a metre.
[[nodiscard]] double wave_number(double hertz, double depth);

}  // namespace fieldcast::fatigue
