#pragma once

#include <map>

#include "fem/solid/response/receptance.hpp"

namespace fieldcast::fem {

using FrequencyBand = std::array<double, 2>;

/// The response of a modal basis to one pattern of loads, which a signal multiplies.
///
/// Its coordinates are the modal ones, then the amplitude of the base's acceleration, and then the
/// signal. Those of a `derivative` are of the velocity (1) or of the absolute acceleration (2).
class SteadyVibration {
 public:
  struct Signal {
    /// The amplitude at a frequency, or the root of the spectral density.
    std::function<double(double hertz)> size;
    std::vector<double> corners;
  };

  SteadyVibration(Receptance receptance, Eigen::VectorXcd forces, Signal signal)
      : receptance_(std::move(receptance)),
        forces_(std::move(forces)),
        signal_(std::move(signal)) {}

  [[nodiscard]] const Receptance& receptance() const { return receptance_; }
  [[nodiscard]] SteadyVibration softened(const Eigen::VectorXd& shares) const {
    return {receptance_.softened(shares), forces_, signal_};
  }

  /// The coordinates, with a column for each frequency.
  [[nodiscard]] Eigen::MatrixXcd at(const Eigen::ArrayXd& hertz, int derivative) const;

  /// A quadrature rule that resolves every resonance, with the coordinates at its points.
  struct Samples {
    Eigen::ArrayXd hertz;  ///< Ascending, with both ends of the band.
    Eigen::ArrayXd weights;
    Eigen::MatrixXcd coordinates;
  };
  [[nodiscard]] const Samples& over(const FrequencyBand& band, int derivative) const;

 private:
  /// The ends of intervals within which all coordinates are smooth.
  [[nodiscard]] std::vector<double> divide(const FrequencyBand& band) const;

  Receptance receptance_;
  Eigen::VectorXcd forces_;
  Signal signal_;
  mutable std::map<FrequencyBand, std::vector<double>> divisions_;
  mutable std::map<std::pair<FrequencyBand, int>, Samples> samples_;
};

}  // namespace fieldcast::fem
