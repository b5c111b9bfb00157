#include "fatigue/rotor.hpp"

#include <numbers>

#include "core/units.hpp"

namespace fieldcast::fatigue {
namespace {

using std::numbers::pi;

constexpr Measure unbalance{"a mass times a length", 1, 1, {"kg m", "t mm", "lbf s^2"}};

int blades_of(const Section& section) {
  const auto blades = section.find("blades");
  return blades ? static_cast<int>(blades->integer(2, 6)) : 3;
}

}  // namespace

Rotor::Rotor(const Section& section, std::span<const Input> inputs)
    : speed_(measured(section.at("speed"), measures::frequency), inputs, "", non_negative),
      blades_(blades_of(section)),
      admittance_(blades_) {
  if (const auto mass = section.find("mass_imbalance"))
    mass_imbalance_ = Expression(measured(*mass, unbalance), inputs, "", non_negative);
  if (const auto share = section.find("thrust_imbalance"))
    thrust_imbalance_ = Expression(measured(*share, measures::ratio), inputs, "", {-1, 1, true});
  if (const auto exponent = section.find("shear"))
    shear_ = Expression(*exponent, inputs, "", {-1, 1, true});
  if (const auto shadow = section.find("tower_shadow")) {
    const auto length = [&](const char* key) {
      return Expression(measured(shadow->section().at(key), measures::length), inputs, "",
                        positive);
    };
    shadow_ = {length("diameter"), length("distance")};
  }
}

double Rotor::highest_harmonic(std::span<const Input> inputs) const {
  auto values = nominal_values(inputs);
  double fastest = speed_(values);
  for (const auto end : {&Input::low, &Input::high}) {
    std::ranges::transform(inputs, values.begin(), end);
    try {
      fastest = std::max(fastest, speed_(values));
    } catch (const InputError&) {
      // A constraint may exclude this corner. Otherwise a run there reports the fault.
    }
  }
  return 4.5 * blades_ * fastest;
}

double Rotor::averaging(const Inflow& inflow, double hertz) const {
  return std::sqrt(admittance_(0, inflow.spectrum.coherence_decay(hertz) * inflow.radius).thrust);
}

Eigen::Matrix2Xcd Rotor::steady_field_loads(const Inflow& inflow,
                                            std::span<const double> inputs) const {
  const double shear = shear_(inputs), height = inflow.spectrum.height;
  if (shear != 0 && inflow.radius >= height)
    throw InputError(shear_.place(),
                     "has no value at the blade tips, which reach below z = 0. Raise the hub, or "
                     "correct rotor_diameter.");
  const double tower = shadow_ ? shadow_->diameter(inputs) / 2 : 0;
  const double distance = shadow_ ? shadow_->distance(inputs) : 1;
  if (distance <= tower)
    throw InputError(shadow_->distance.place(),
                     "is {:g} m, which puts the blades inside the tower. Measure it from the "
                     "tower's axis.",
                     distance);

  constexpr int azimuths = 360, radii = 24;
  Eigen::Matrix2Xcd loads = Eigen::Matrix2Xcd::Zero(2, RotorAdmittance::passes + 1);
  for (int i = 0; i < azimuths / 2; ++i) {
    const double azimuth = 2 * pi * (i + 0.5) / azimuths;
    const double up = std::cos(azimuth), aside = std::sin(azimuth);
    Eigen::Vector2d blade = Eigen::Vector2d::Zero();
    for (int j = 0; j < radii; ++j) {
      const double share = (j + 0.5) / radii, r = share * inflow.radius;
      double excess = shear == 0 ? 0 : std::pow(1 + r * up / height, shear) - 1;
      // Potential flow round a cylinder, below the hub.
      if (const double y2 = r * r * aside * aside, x2 = distance * distance; up < 0)
        excess += tower * tower * (y2 - x2) / ((y2 + x2) * (y2 + x2));
      blade += 2 * share / radii * excess * Eigen::Vector2d(1, r * up);
    }
    // The field is the same on both sides of the tower.
    for (int pass = 0; pass < loads.cols(); ++pass)
      loads.col(pass) += (pass > 0 ? 4.0 : 2.0) / azimuths * std::cos(pass * blades_ * azimuth) *
                         blade.cast<std::complex<double>>();
  }
  return loads * inflow.slope * inflow.spectrum.mean_speed * inflow.axis.x();
}

void Rotor::add_turning(const Inflow& inflow, const Record& record, std::span<const double> inputs,
                        std::uint64_t seed, HubLoad& load) const {
  const double speed = speed_(inputs), passing = blades_ * speed;
  const double band = record.hertz(record.harmonics());
  if (passing > band)
    throw InputError(speed_.place(),
                     "is {:g} Hz, so the blades pass at {:g} Hz, above the band of the loads. Give "
                     "the unit, as in \"12 rpm\", or raise model.band.",
                     speed, passing);

  using Direction = Eigen::Matrix<double, 6, 1>;
  const double x = inflow.axis.x(), y = inflow.axis.y();
  const Direction thrust{x, y, 0, 0, 0, 0}, side{-y, x, 0, 0, 0, 0}, up{0, 0, 1, 0, 0, 0};
  const Direction tilt{0, 0, 0, -y, x, 0}, yaw{0, 0, 0, 0, 0, 1};
  load.dampers.col(1) = std::sqrt(inflow.slope) * inflow.radius / 2 * tilt;

  // Each azimuthal term of the turbulence is shifted by its multiple of the passing frequency.
  Eigen::ArrayX2d densities = Eigen::ArrayX2d::Zero(record.harmonics(), 2);
  const Eigen::Array2d weights = inflow.axis.cwiseProduct(inflow.scales).array().square();
  for (int pass = -RotorAdmittance::passes; pass <= RotorAdmittance::passes; ++pass)
    for (int k = 1; k < record.harmonics(); ++k) {
      const double hertz = std::abs(record.hertz(k) - pass * passing);
      const double wind = weights[0] * inflow.spectrum.density(hertz, 0) +
                          (weights[1] > 0 ? weights[1] * inflow.spectrum.density(hertz, 1) : 0);
      const auto shares =
          admittance_(std::abs(pass), inflow.spectrum.coherence_decay(hertz) * inflow.radius);
      // The caller has the unshifted thrust.
      if (pass != 0) densities(k, 0) += wind * shares.thrust;
      densities(k, 1) += wind * shares.tilt;
    }
  const auto add_random = [&](int column, const Direction& direction) {
    const Harmonics signal = record.realise_sampled(
        densities.col(column), {seed, "rotor", static_cast<std::uint64_t>(column)});
    load.harmonics += signal.matrix().lazyProduct(inflow.slope * direction.transpose());
  };
  add_random(0, thrust);
  add_random(1, inflow.radius * tilt);
  if (speed == 0) return;

  RandomStream angles(seed, "azimuth");
  const double start = 2 * pi * angles.uniform();
  const auto field = steady_field_loads(inflow, inputs);
  for (int pass = 0; pass < field.cols() && pass * passing <= band; ++pass)
    if (!field.col(pass).isZero(0))
      load.tones.push_back({pass * passing, std::polar(1.0, pass * blades_ * start) *
                                                (field(0, pass) * thrust + field(1, pass) * tilt)});

  // Seen from upwind, the rotor turns clockwise. One blade's thrust acts at 2/3 of the radius.
  const std::complex<double> i(0, 1);
  const double force = mass_imbalance_(inputs) * std::pow(2 * pi * speed, 2);
  const double moment = thrust_imbalance_(inputs) * inflow.thrust / blades_ * 2 / 3 * inflow.radius;
  if (force != 0 || moment != 0)
    load.tones.push_back(
        {speed, std::polar(1.0, start) * (force * (up + i * side) + moment * (tilt - i * yaw))});
}

}  // namespace fieldcast::fatigue
