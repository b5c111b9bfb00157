#include "fatigue/wind.hpp"

#include <numbers>

#include "core/units.hpp"
#include "fatigue/spectra.hpp"
#include "fem/mesh/vector_expression.hpp"

namespace fieldcast::fatigue {

Wind::Wind(const Section& section, std::span<const Input> inputs)
    : on_(section, {}),
      hub_(fem::VectorExpression(measured(section.at("hub"), measures::length), {})({})),
      speed_(measured(section.at("speed"), measures::speed), inputs, "", positive),
      turbulence_(measured(section.at("turbulence"), measures::ratio), inputs, "", {0, 1, true}),
      thrust_coefficient_(section.at("thrust_coefficient"), inputs, "", {0, 2, true}),
      diameter_(measured(section.at("rotor_diameter"), measures::length), inputs, "", positive) {
  if (const auto angle = section.find("misalignment"))
    misalignment_ = Expression(measured(*angle, measures::angle), inputs, "", {-90, 90});
  if (const auto density = section.find("air_density"))
    air_density_ = Expression(measured(*density, measures::density), inputs, "", positive);
  if (const auto averaged = section.find("rotor_averaging")) averaged_ = averaged->flag();
  if (hub_.z() <= 0)
    throw InputError(section.at("hub").place(),
                     "is not above z = 0. Put the ground or the still water there, and z upward.");
}

Thrust Wind::thrust(const Record& record, std::span<const double> inputs,
                    std::uint64_t seed) const {
  using std::numbers::pi;
  const double speed = speed_(inputs);
  const double angle = misalignment_(inputs) * pi / 180;
  const double area = pi / 4 * std::pow(diameter_(inputs), 2);
  const Eigen::Vector2d axis(std::cos(angle), std::sin(angle));
  const Kaimal spectrum{speed, turbulence_(inputs) * speed, hub_.z()};

  Harmonics inflow = Harmonics::Zero(record.harmonics());
  for (int component = 0; component < 2; ++component) {
    const Harmonics gusts =
        record.realise([&](double hertz) { return spectrum.density(hertz, component); },
                       {seed, "wind", static_cast<std::uint64_t>(component)});
    // Rescale to the full variance, since turbulence intensity is defined within one record.
    if (const double held = gusts.abs2().sum() / 2; held > 0)
      inflow += axis[component] * std::sqrt(spectrum.variance(component) / held) * gusts;
  }
  for (int k = 1; k < inflow.size() && averaged_; ++k)
    inflow[k] /= 1 + std::pow(2 * record.hertz(k) * std::sqrt(area) / speed, 4.0 / 3);
  inflow[0] = speed * axis.x();

  // The coefficient stays that of the mean speed, as if the blades' pitch were held.
  const double factor = air_density_(inputs) * area * thrust_coefficient_(inputs) / 2;
  const Eigen::ArrayXd through = record.history(inflow);
  return {record.harmonics_of(factor * through * through.abs()), axis,
          2 * factor * speed * axis.x()};
}

}  // namespace fieldcast::fatigue
