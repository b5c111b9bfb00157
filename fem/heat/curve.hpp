#pragma once

#include <functional>
#include <vector>

#include "fem/heat/range.hpp"

namespace fieldcast::fem::heat {

/// A positive property as a function of temperature, with its integral: conductivity with the
/// Kirchhoff potential, or heat capacity with enthalpy. It is constant beyond its range.
class Curve {
 public:
  struct Sample {
    double value;
    double integral;
  };

  /// The integral is zero at `origin`.
  Curve(double constant, double origin);
  /// Follows `property` to about one part in a million. The range is as much of `limits`, around
  /// `origin`, as the property covers without throwing InputError.
  Curve(const std::function<double(double)>& property, double origin, Range limits);

  [[nodiscard]] Sample operator()(double temperature) const;
  /// The temperature at which the integral has this value.
  [[nodiscard]] double inverse(double integral) const;

  [[nodiscard]] bool constant() const { return pieces_.size() == 1; }
  [[nodiscard]] const Range& range() const { return range_; }

 private:
  struct Piece {
    double start;
    double value;
    double slope;
    double integral;
  };

  Range range_{-infinity, infinity};
  double bands_per_kelvin_ = 0;
  /// The first piece of each band of temperature. A band's pieces have equal widths.
  std::vector<int> first_piece_;
  std::vector<Piece> pieces_;  ///< The last piece extends to infinity.
};

}  // namespace fieldcast::fem::heat
