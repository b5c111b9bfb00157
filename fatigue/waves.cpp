#include "fatigue/waves.hpp"

#include <numbers>

#include "core/units.hpp"
#include "fatigue/spectra.hpp"

namespace fieldcast::fatigue {

Waves::Waves(const Section& section, std::span<const Input> inputs)
    : on_(section, {}),
      depth_(measured(section.at("depth"), measures::length).positive_number()),
      elevation_(section.find("elevation")),
      diameter_(measured(section.at("diameter"), measures::length), inputs, "", positive) {
  const auto read = [&](const char* key, const Measure& measure, auto& value, Bounds bounds) {
    if (const auto setting = section.find(key))
      value = Expression(measured(*setting, measure), inputs, "", bounds);
  };
  if (!elevation_) {
    height_ = {measured(section.at("height"), measures::length), inputs, "", non_negative};
    period_ = {measured(section.at("period"), measures::time), inputs, "", positive};
    read("peakedness", measures::ratio, peakedness_, {1, 7, true});
  } else if (section.find("height") || section.find("period")) {
    throw InputError(elevation_->place(),
                     "takes the place of height and period. Remove them, or this key.");
  }
  read("direction", measures::angle, direction_, {});
  read("inertia_coefficient", measures::ratio, inertia_, non_negative);
  read("drag_coefficient", measures::ratio, drag_, non_negative);
  read("water_density", measures::density, water_density_, positive);

  // Short waves reach only a little way down, so the levels crowd at the surface.
  constexpr int strips = 19;
  for (int i = 0; i <= strips; ++i) levels_.push_back(-depth_ * std::pow(1.0 * i / strips, 2));
}

WaveLoad Waves::load(const Record& record, std::span<const double> inputs,
                     std::uint64_t seed) const {
  Jonswap spectrum{height_(inputs), period_(inputs)};
  if (record.hertz(record.harmonics()) * spectrum.period < 3)
    throw InputError(period_.place(),
                     "is {:g} s, too short for the band of the loads. Raise model.band to {:.2g}.",
                     spectrum.period, 4 / spectrum.period);
  spectrum.peakedness =
      peakedness_ ? (*peakedness_)(inputs) : usual_peakedness(spectrum.height, spectrum.period);
  return load(
      record, inputs,
      record.realise([&](double hertz) { return spectrum.density(hertz); }, {seed, "waves"}));
}

WaveLoad Waves::load(const Record& record, std::span<const double> inputs,
                     const Harmonics& surface) const {
  using std::numbers::pi;
  Eigen::ArrayXd angular = Eigen::ArrayXd::Zero(surface.size());
  Eigen::ArrayXd numbers = Eigen::ArrayXd::Ones(surface.size());
  for (int k = 1; k < surface.size(); ++k) {
    angular[k] = 2 * pi * record.hertz(k);
    numbers[k] = wave_number(record.hertz(k), depth_);
  }
  const Eigen::ArrayXd scale = angular / (1 - (-2 * depth_ * numbers).exp());

  const double diameter = diameter_(inputs);
  const std::complex<double> inertia(
      0, water_density_(inputs) * inertia_(inputs) * pi / 4 * diameter * diameter);
  const double drag = water_density_(inputs) * drag_(inputs) * diameter / 2;
  const double angle = direction_(inputs) * pi / 180;
  WaveLoad load{Eigen::MatrixXcd(surface.size(), levels_.size()),
                {std::cos(angle), std::sin(angle)}};
  for (int level = 0; level < load.forces.cols(); ++level) {
    // cosh k (z + d) / sinh k d, in a form that cannot overflow.
    const double z = levels_[level];
    const Eigen::ArrayXd reach =
        scale * ((numbers * z).exp() + (-numbers * (z + 2 * depth_)).exp());
    Harmonics velocity = surface * reach;
    // The limit for long waves. A recorded surface has a mean once it is padded.
    velocity[0] = surface[0] * std::sqrt(standard_gravity / depth_);
    const Eigen::ArrayXd flow = record.history(velocity);
    load.forces.col(level) =
        inertia * velocity * angular + record.harmonics_of(drag * flow * flow.abs());
  }
  return load;
}

}  // namespace fieldcast::fatigue
