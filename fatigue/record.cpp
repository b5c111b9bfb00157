#include "fatigue/record.hpp"

#include <bit>
#include <numbers>
#include <unsupported/Eigen/FFT>

#include "core/error.hpp"

namespace fieldcast::fatigue {

struct Record::Transform : Eigen::FFT<double> {
  Transform() {
    SetFlag(HalfSpectrum);
    SetFlag(Unscaled);
  }
};

Record::Record(double duration, double band, int level)
    : duration_(duration),
      harmonics_(static_cast<int>(duration * band) + 1),
      transform_(std::make_shared<Transform>()) {
  constexpr double most_samples = 1 << 24;
  const double samples = std::max(6 * std::exp2(level), 2.0) * harmonics_;
  if (samples > most_samples)
    throw WorkError("the record would have {:.3g} samples. Use a lower time level.", samples);
  samples_ = static_cast<int>(std::bit_ceil(static_cast<unsigned>(samples)));
}

Harmonics Record::realise(const std::function<double(double hertz)>& density,
                          RandomStream phases) const {
  Eigen::ArrayXd densities = Eigen::ArrayXd::Zero(harmonics_);
  for (int k = 1; k < harmonics_; ++k) densities[k] = density(hertz(k));
  return realise_sampled(densities, phases);
}

Harmonics Record::realise_sampled(const Eigen::ArrayXd& densities, RandomStream phases) const {
  Harmonics signal = Harmonics::Zero(harmonics_);
  for (int k = 1; k < harmonics_; ++k)
    signal[k] = std::polar(std::sqrt(2 * densities[k] / duration_),
                           2 * std::numbers::pi * phases.uniform());
  return signal;
}

Eigen::ArrayXd Record::history(const Harmonics& signal) const {
  Harmonics bins = Harmonics::Zero(samples_ / 2 + 1);
  bins.head(harmonics_) = signal / 2;
  bins[0] = signal[0].real();
  Eigen::ArrayXd values(samples_);
  transform_->inv(values.data(), bins.data(), samples_);
  return values;
}

Harmonics Record::harmonics_of(const Eigen::ArrayXd& history) const {
  const auto samples = history.size();
  Harmonics bins = Harmonics::Zero(std::max<Eigen::Index>(samples / 2 + 1, harmonics_));
  transform_->fwd(bins.data(), history.data(), samples);
  bins[0] /= 2;
  bins[samples / 2] /= 2;
  return bins.head(harmonics_) * (2.0 / samples);
}

}  // namespace fieldcast::fatigue
