#pragma once

#include <Eigen/Core>
#include <functional>
#include <memory>

#include "core/random.hpp"

namespace fieldcast::fatigue {

/// A signal as the real part of a sum of c exp(2 pi i f t): the mean, then each harmonic's c.
using Harmonics = Eigen::ArrayXcd;

/// A periodic time record, and its harmonics within a band. The response to periodic loads has no
/// start-up transient. Copies share an FFT plan, so they must stay on one thread.
class Record {
 public:
  /// Each step of `level` doubles the samples.
  Record(double duration, double band, int level = 0);

  [[nodiscard]] double duration() const { return duration_; }
  [[nodiscard]] int harmonics() const { return harmonics_; }  ///< Includes the mean.
  [[nodiscard]] int samples() const { return samples_; }
  [[nodiscard]] double hertz(int harmonic) const { return harmonic / duration_; }

  /// A signal of zero mean with that spectral density, and random phases.
  [[nodiscard]] Harmonics realise(const std::function<double(double hertz)>& density,
                                  RandomStream phases) const;
  /// The same, from the density at each harmonic.
  [[nodiscard]] Harmonics realise_sampled(const Eigen::ArrayXd& densities,
                                          RandomStream phases) const;

  [[nodiscard]] Eigen::ArrayXd history(const Harmonics& signal) const;
  /// The Fourier coefficients of any even number of samples over the duration, within the band.
  [[nodiscard]] Harmonics harmonics_of(const Eigen::ArrayXd& history) const;

 private:
  struct Transform;
  double duration_;
  int harmonics_;
  int samples_;
  std::shared_ptr<Transform> transform_;
};

}  // namespace fieldcast::fatigue
