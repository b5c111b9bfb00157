#include "fatigue/wind.hpp"

#include <numbers>

#include "core/units.hpp"
#include "fem/mesh/vector_expression.hpp"

namespace fieldcast::fatigue {

Wind::Wind(const Section& section, std::span<const Input> inputs)
    : hub_{{section, {}},
           fem::VectorExpression(measured(section.at("hub"), measures::length), {})({})},
      speed_(measured(section.at("speed"), measures::speed), inputs, "", positive),
      turbulence_(measured(section.at("turbulence"), measures::ratio), inputs, "", {0, 1, true}),
      thrust_coefficient_(section.at("thrust_coefficient"), inputs, "", {0, 2, true}),
      diameter_(measured(section.at("rotor_diameter"), measures::length), inputs, "", positive) {
  if (const auto angle = section.find("misalignment"))
    misalignment_ = Expression(measured(*angle, measures::angle), inputs, "", {-90, 90});
  if (const auto density = section.find("air_density"))
    air_density_ = Expression(measured(*density, measures::density), inputs, "", positive);
  if (const auto slope = section.find("thrust_slope")) {
    thrust_slope_.emplace(measured(*slope, measures::damper), inputs, "", non_negative);
    if (const auto hertz = section.find("control_frequency"))
      control_frequency_ =
          Expression(measured(*hertz, measures::frequency), inputs, "", non_negative);
  }
  if (const auto parked = section.find("parked")) {
    parked_ = parked->canonical() == "true"    ? Expression(1.0)
              : parked->canonical() == "false" ? Expression(0.0)
                                               : Expression(*parked, inputs);
    parked_coefficient_ = Expression(section.at("parked_coefficient"), inputs, "", {0, 2, true});
  }
  if (const auto rotor = section.find("rotor")) {
    rotor_.emplace(rotor->section(), inputs);
    hub_.loads = 6;
  }
  if (const auto averaged = section.find("rotor_averaging")) {
    averaged_ = averaged->flag();
    if (rotor_ && !averaged_)
      throw InputError(averaged->place(),
                       "is false, but [model.wind.rotor] always averages the wind over the blades. "
                       "Remove this key.");
  }
  if (hub_.at.z() <= 0)
    throw InputError(section.at("hub").place(),
                     "is not above z = 0. Put the ground or the still water there, and z upward.");
}

Harmonics Wind::axial_wind(Inflow& inflow, const Record& record, std::uint64_t seed) const {
  const auto& spectrum = inflow.spectrum;
  Harmonics wind = Harmonics::Zero(record.harmonics());
  for (int component = 0; component < 2; ++component) {
    const Harmonics gusts =
        record.realise([&](double hertz) { return spectrum.density(hertz, component); },
                       {seed, "wind", static_cast<std::uint64_t>(component)});
    // Rescale to the full variance, since turbulence intensity is defined within one record.
    if (const double held = gusts.abs2().sum() / 2; held > 0)
      inflow.scales[component] = std::sqrt(spectrum.variance(component) / held);
    wind += inflow.axis[component] * inflow.scales[component] * gusts;
  }
  const double crossing = std::sqrt(std::numbers::pi) * inflow.radius / spectrum.mean_speed;
  for (int k = 1; k < wind.size(); ++k) {
    if (rotor_)
      wind[k] *= rotor_->averaging(inflow, record.hertz(k));
    else if (averaged_)
      wind[k] /= 1 + std::pow(2 * record.hertz(k) * crossing, 4.0 / 3);
  }
  wind[0] = spectrum.mean_speed * inflow.axis.x();
  return wind;
}

HubLoad Wind::load(const Record& record, std::span<const double> inputs, std::uint64_t seed) const {
  using std::numbers::pi;
  const bool parked = parked_(inputs) != 0;
  const double speed = speed_(inputs);
  // A parked rotor's load is drag, which acts along the wind.
  const double angle = parked ? 0 : misalignment_(inputs) * pi / 180;
  Inflow inflow{{speed, turbulence_(inputs) * speed, hub_.at.z()},
                diameter_(inputs) / 2,
                {std::cos(angle), std::sin(angle)}};
  const Harmonics wind = axial_wind(inflow, record, seed);

  // The coefficient stays that of the mean speed.
  const double factor = air_density_(inputs) * pi * inflow.radius * inflow.radius *
                        (parked ? parked_coefficient_ : thrust_coefficient_)(inputs) / 2;
  const Eigen::ArrayXd through = record.history(wind);
  Harmonics thrust = record.harmonics_of(factor * through * through.abs());
  inflow.thrust = factor * std::norm(wind[0]);
  inflow.slope = 2 * factor * wind[0].real();
  if (thrust_slope_ && !parked) {
    // The controller is a second-order loop, which faster gusts escape.
    constexpr double loop_damping = 0.7;
    const double slope = (*thrust_slope_)(inputs), loop = control_frequency_(inputs);
    for (int k = 1; k < thrust.size(); ++k) {
      const double ratio = loop / record.hertz(k);
      thrust[k] += (slope - inflow.slope) * wind[k] /
                   std::complex(1 - ratio * ratio, -2 * loop_damping * ratio);
    }
    inflow.slope = slope;
  }

  HubLoad load{Eigen::MatrixXcd::Zero(thrust.size(), hub_.loads)};
  for (int axis = 0; axis < 2; ++axis) load.harmonics.col(axis) = inflow.axis[axis] * thrust;
  load.dampers.col(0).head<2>() = std::sqrt(inflow.slope) * inflow.axis;
  if (rotor_ && !parked) rotor_->add_turning(inflow, record, inputs, seed, load);
  return load;
}

}  // namespace fieldcast::fatigue
