#pragma once

#include <vector>

#include "fatigue/record.hpp"
#include "fem/mesh/selection.hpp"

namespace fieldcast::fatigue {

/// The point at which a rotor's loads act, and the surface that carries them.
struct Hub {
  fem::Selection on;
  fem::Point at;
  /// 2 for the forces along x and y, or 6 for all three forces and then all three moments.
  int loads = 2;
};

/// Forces and moments that vary as the real part of `amplitudes` exp(2 pi i f t). The frequency
/// need not be a harmonic of the record.
struct Tone {
  double hertz = 0;
  Eigen::Matrix<std::complex<double>, 6, 1> amplitudes;
};

/// What acts on a hub in one record.
struct HubLoad {
  /// The harmonics of the loads on a stationary hub: a column for each of Hub::loads, or none.
  Eigen::MatrixXcd harmonics;
  std::vector<Tone> tones;
  /// The aerodynamic damping matrix of the hub's six motions is this times its transpose.
  Eigen::Matrix<double, 6, 2> dampers = Eigen::Matrix<double, 6, 2>::Zero();
};

}  // namespace fieldcast::fatigue
