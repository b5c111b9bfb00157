#pragma once

#include "updating/inference/misfit.hpp"

namespace fieldcast::updating {

/// A stand-in for the whitened residuals near their least-squares point, at about a microsecond a
/// point. It starts as their tangent there, in the logarithms of the parameters that are positive,
/// and kriges the departures from that wherever it is shown them.
class Emulator {
 public:
  Emulator(const Parameters& parameters, const Noise& noise, const Solution& solution);

  /// `residuals` are not yet whitened.
  void learn(std::span<const Vector> points, std::span<const Vector> residuals);

  /// The sum of the squares of the residuals. It serves one thread at a time.
  [[nodiscard]] double squares(const Vector& point);

 private:
  void set_offset(const Vector& point);
  /// The kriging weights, a row for each point known. Also chooses the kernel's length.
  [[nodiscard]] Matrix krige(const Matrix& departures);

  const Parameters& parameters_;
  const Noise& noise_;
  Vector centre_;
  Matrix offsets_;  ///< Of the points known from the centre, a row for each.
  /// Columns: the residuals at the centre, their slopes, and their departures at the points known.
  Matrix known_;
  Matrix weights_;  ///< Takes `features_` to a vector as long as the residuals.
  double decay_ = 1;
  Vector offset_;
  Vector features_;
  Vector result_;
};

}  // namespace fieldcast::updating
