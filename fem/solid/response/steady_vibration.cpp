#include "fem/solid/response/steady_vibration.hpp"

#include <algorithm>
#include <complex>

namespace fieldcast::fem {

Eigen::MatrixXcd SteadyVibration::at(const Eigen::ArrayXd& hertz, int derivative) const {
  const auto modes = forces_.size();
  Eigen::MatrixXcd coordinates(modes + 2, hertz.size());
  for (int k = 0; k < hertz.size(); ++k) {
    const double size = signal_.size(hertz[k]);
    const std::complex rate(0.0, 2 * std::numbers::pi * hertz[k]);
    const std::complex<double> factor = size * (derivative == 0   ? 1.0
                                                : derivative == 1 ? rate
                                                                  : rate * rate);
    coordinates.col(k) << factor * receptance_(hertz[k], forces_), derivative == 2 ? size : 0,
        factor;
  }
  return coordinates;
}

std::vector<double> SteadyVibration::divide(const FrequencyBand& band) const {
  constexpr double per_octave = 4;
  constexpr double most_bend = 0.1;
  const auto [low, high] = band;
  const auto count = static_cast<int>(std::ceil(per_octave * std::log2(high / low)));
  std::vector<double> marks = signal_.corners;
  for (int i = 1; i < count; ++i) marks.push_back(low * std::pow(high / low, 1.0 * i / count));
  for (const double eigenvalue : receptance_.eigenvalues) marks.push_back(hertz_of(eigenvalue));
  std::erase_if(marks, [&](double mark) { return mark <= band[0] || mark >= band[1]; });
  marks.push_back(high);
  std::ranges::sort(marks, std::greater());

  const Eigen::ArrayXd energy_roots =
      (receptance_.eigenvalues.array() + std::pow(2 * std::numbers::pi * low, 2)).sqrt();
  std::vector ends{low};
  while (!marks.empty()) {
    const double start = ends.back();
    const double end = marks.back();
    // The signal may jump at a corner, so the samples stay inside.
    const Eigen::ArrayXXcd samples =
        at(start + Eigen::Array3d(1e-4, 0.5, 1 - 1e-4) * (end - start), 0).topRows(forces_.size());
    const Eigen::ArrayXd bends =
        (samples.col(0) - 2 * samples.col(1) + samples.col(2)).abs2().sqrt() * energy_roots;
    const Eigen::ArrayXd sizes = samples.col(1).abs2().sqrt() * energy_roots;
    if (end - start > 1e-7 * end &&
        (bends > most_bend * (sizes + 1e-4 * sizes.maxCoeff()) + 1e-150).any()) {
      marks.push_back((start + end) / 2);
      continue;
    }
    marks.pop_back();
    if (end > start) ends.push_back(end);
  }
  return ends;
}

const SteadyVibration::Samples& SteadyVibration::over(const FrequencyBand& band,
                                                      int derivative) const {
  auto& samples = samples_[{band, derivative}];
  if (samples.hertz.size() > 0) return samples;
  auto& ends = divisions_[band];
  if (ends.empty()) ends = divide(band);

  // Gauss's three points, after the interval's start, which has no weight but may hold a peak.
  const Eigen::Array4d places(0, 0.5 - std::sqrt(0.15), 0.5, 0.5 + std::sqrt(0.15));
  const Eigen::Array4d weights(0, 5.0 / 18, 8.0 / 18, 5.0 / 18);
  samples.hertz.setConstant(4 * std::ssize(ends) - 3, band[1]);
  samples.weights.setZero(samples.hertz.size());
  for (int i = 0; i + 1 < std::ssize(ends); ++i) {
    samples.hertz.segment<4>(4 * i) = ends[i] + (ends[i + 1] - ends[i]) * places;
    samples.weights.segment<4>(4 * i) = (ends[i + 1] - ends[i]) * weights;
  }
  samples.coordinates = at(samples.hertz, derivative);
  return samples;
}

}  // namespace fieldcast::fem
