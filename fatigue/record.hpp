#pragma once

#include <Eigen/Core>
#include <functional>
#include <memory>

#include "core/random.hpp"

namespace fieldcast::fatigue {

/// A signal as the real part of a sum of c exp(2 pi i f t): the mean, then each harmonic's c.
using Harmonics = Eigen::ArrayXcd;

/// A stretch of time that is taken to repeat, and the harmonics of it that lie within a band.
/// The response to such loads has no start to forget. Copies serve one thread together.
class Record {
 public:
  /// Each step of `level` doubles the samples.
  Record(double duration, double band, int level = 0);

  [[nodiscard]] double duration() const { return duration_; }
  [[nodiscard]] int harmonics() const { return harmonics_; }  ///< The mean included.
  [[nodiscard]] int samples() const { return samples_; }
  [[nodiscard]] double hertz(int harmonic) const { return harmonic / duration_; }

  /// A signal of zero mean with that spectral density, and random phases.
  [[nodiscard]] Harmonics realise(const std::function<double(double hertz)>& density,
                                  RandomStream phases) const;

  [[nodiscard]] Eigen::ArrayXd history(const Harmonics& signal) const;
  /// Leaves out what lies above the band.
  [[nodiscard]] Harmonics harmonics_of(const Eigen::ArrayXd& history) const;

 private:
  struct Transform;
  double duration_;
  int harmonics_;
  int samples_;
  std::shared_ptr<Transform> transform_;
};

}  // namespace fieldcast::fatigue
