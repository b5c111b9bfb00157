#include "fatigue/wind.hpp"
#include "tests/fatigue/mast.hpp"

namespace fieldcast::test::rotors {
namespace {

constexpr double radius = 63;
constexpr double thrust = 1.225 * pi * radius * radius * 0.6 / 2 * 12 * 12;
constexpr double slope = 2 * thrust / 12;

std::string wind(const std::string& keys, double turbulence = 0, double coefficient = 0.6) {
  return fmt::format(R"(
    [model.wind]
    on = "top"
    hub = [0, 0, 90]
    rotor_diameter = 126
    speed = 12
    turbulence = {}
    thrust_coefficient = {}
    {}
    )",
                     turbulence, coefficient, keys);
}

const std::string damped = "damping = { ratio = 0.01 }";
const std::string spreads = R"(
  [outputs]
  along = { quantity = "moment_sd", level = -20, azimuth = 0 }
  across = { quantity = "moment_sd", level = -20, azimuth = 90 }
  peak = { quantity = "peak_moment", level = -20, azimuth = 0 })";

fatigue::Wind wind_of(const std::string& text) {
  return {Section::parse(text, "study.toml").at("model").section().at("wind").section(), {}};
}

/// The mean coherence of two blades of unit length that lie `angle` apart, weighted by the powers
/// of their radii, by direct quadrature.
double coherence_of_blades(double decay, double angle, int power, int points) {
  double sum = 0;
  for (int i = 0; i < points; ++i)
    for (int j = 0; j < points; ++j) {
      const double a = (i + 0.5) / points, b = (j + 0.5) / points;
      sum += 4 * std::pow(a * b, power) *
             std::exp(-decay * std::hypot(a - b * std::cos(angle), b * std::sin(angle)));
    }
  return sum / points / points;
}

TEST(Rotor, ItsAdmittanceIsTheFourierSeriesOfTheCoherence) {
  const fatigue::RotorAdmittance admittance(3);
  for (const double decay : {0.3, 2.0, 10.0}) {
    const auto term = [&](int order, int power) {
      double sum = 0;
      for (int i = 0; i < 120; ++i)
        sum += std::cos(order * pi * (i + 0.5) / 120) *
               coherence_of_blades(decay, pi * (i + 0.5) / 120, power, 60);
      return sum / 120;
    };
    for (int pass = 0; pass < 2; ++pass) {
      const auto shares = admittance(pass, decay);
      EXPECT_NEAR(shares.thrust / term(3 * pass, 1), 1, 0.01);
      EXPECT_NEAR(shares.tilt / (term(3 * pass - 1, 2) + term(3 * pass + 1, 2)) * 4, 1, 0.01);
    }
  }
}

TEST(Rotor, ItsThrustHasTheCovarianceOfTheWindOnItsMovingBlades) {
  // The covariance is projected on one blade passage, as the record holds only the lower multiples.
  const fatigue::Record record(3600, 3);
  const fatigue::Kaimal spectrum{12, 0.12, 90};
  const auto load = wind_of(wind("rotor.speed = '12 rpm'", 0.01)).load(record, {}, 1);
  double held = 0, expected = 0, found = 0;
  for (int k = 1; k < record.harmonics(); ++k) held += spectrum.density(record.hertz(k), 0) / 3600;
  for (int step = 0; step < 12; ++step) {
    const double passage = (step + 0.5) / 12, lag = passage / 0.6;
    const auto weight = [&](double hertz) {
      return std::cos(2 * pi * passage) * std::cos(2 * pi * hertz * lag);
    };
    for (int k = 1; k < record.harmonics(); ++k)
      found += std::norm(load.harmonics(k, 0)) / 2 * weight(record.hertz(k));
    for (int i = 0; i < 100; ++i) {
      const double root = (i + 0.5) / 100, hertz = 3 * std::pow(root, 3),
                   width = 0.09 * root * root;
      const double decay = 12 * radius * std::hypot(hertz / 12, 0.12 / 340.2);  // IEC 61400-1.
      for (int blade = 0; blade < 3; ++blade)
        expected += spectrum.density(hertz, 0) * width / 3 * weight(hertz) *
                    coherence_of_blades(decay, 2 * pi * (blade + passage) / 3, 1, 50);
    }
  }
  EXPECT_NEAR(found / (slope * slope * expected * 0.12 * 0.12 / held), 1, 0.05);
}

TEST(Rotor, AnImbalanceShakesARigidTowerOnceARevolution) {
  const auto solved = mast::solved(
      damped +
          wind("rotor = { speed = '12 rpm', mass_imbalance = '3 t m', thrust_imbalance = 0.02 }") +
          spreads,
      mast::rigid);
  EXPECT_NEAR(solved["across"] * std::sqrt(2) / (3000 * std::pow(0.4 * pi, 2) * mast::height), 1,
              1e-3);
  EXPECT_NEAR(solved["along"] * std::sqrt(2) / (0.02 * thrust / 3 * 42), 1, 1e-3);
}

TEST(Rotor, LinearShearTiltsItSteadilyWithThreeBladesAndTwiceARevolutionWithTwo) {
  const double tilt = slope * 12 / 90 * radius * radius / 4;
  const auto sheared = [](int blades) {
    return mast::solved(
        damped + wind(fmt::format("rotor = {{ speed = 0.2, shear = 1, blades = {} }}", blades)) +
            spreads,
        mast::rigid);
  };
  const auto three = sheared(3);
  EXPECT_NEAR((three["peak"] - thrust * mast::height) / tilt, 1, 0.002);
  EXPECT_LT(three["along"], 1e-6 * tilt);
  EXPECT_NEAR(sheared(2)["along"] * std::sqrt(2) / tilt, 1, 0.002);
}

TEST(Rotor, TheTowersShadowTakesThePotentialFlowsDeficitFromEachBlade) {
  const auto load =
      wind_of(wind("rotor = { speed = 0.2, tower_shadow = { diameter = 4, distance = 6 } }"))
          .load({600, 2}, {}, 1);
  // The deficit's integral along a blade has a closed form.
  double amplitude = 0;
  for (int i = 0; i < 2000; ++i) {
    const double azimuth = pi * (0.5 + (i + 0.5) / 2000);
    const double reach = std::pow(radius * std::sin(azimuth), 2);
    amplitude += 4 / reach * (std::log1p(reach / 36) - 2 * reach / (reach + 36)) *
                 std::cos(3 * azimuth) / 2000;
  }
  EXPECT_DOUBLE_EQ(load.tones.at(1).hertz, 0.6);
  EXPECT_NEAR(std::abs(load.tones[1].amplitudes[0]) / std::abs(slope * 12 * amplitude), 1, 0.01);
}

TEST(Rotor, FastGustsMeetTheThrustSlopeAndSlowOnesTheCoefficient) {
  const fatigue::Record record(600, 2);
  const auto plain = wind_of(wind("", 1e-6)).load(record, {}, 1);
  const auto held = wind_of(wind("thrust_slope = '70 kN s/m'", 1e-6)).load(record, {}, 1);
  EXPECT_NEAR(std::abs(held.harmonics(1, 0) / plain.harmonics(1, 0)), 1, 0.01);
  EXPECT_NEAR(std::abs(held.harmonics(1200, 0) / plain.harmonics(1200, 0)), 70e3 / slope, 0.01);
  EXPECT_NEAR(held.dampers.col(0).squaredNorm(), 70e3, 1e-6);
}

TEST(Rotor, ParkedItHasOnlyItsDragAndThatDragsDamping) {
  const StudyFolder folder(
      "inputs.cut_out.range = [10, 25]\n" + mast::study(damped +
                                                            wind(R"(misalignment = 20
            thrust_slope = 8e4
            parked = "12 > cut_out"
            parked_coefficient = 0.02
            rotor = { speed = 0.2, mass_imbalance = 3000, shear = 0.2 })",
                                                                 0) +
                                                            spreads,
                                                        mast::soft),
      mast::geometry);
  const auto model = make_model(fatigue::make_fatigue_model, folder.study);
  const auto parked = solve(*model, {.inputs = {11}});
  EXPECT_NEAR(parked["peak"] / (thrust / 30 * mast::height), 1, 1e-3);
  EXPECT_LT(parked["across"], 1);
  EXPECT_GT(solve(*model, {.inputs = {13}})["across"], 1e5);

  const auto load =
      wind_of(wind("parked = true\nparked_coefficient = 0.02\nrotor.speed = 0.2", 0.1))
          .load({600, 2}, {}, 1);
  EXPECT_NEAR(load.dampers.squaredNorm() / (slope / 30), 1, 1e-12);
}

TEST(Rotor, OneThatCannotBeRightIsRefused) {
  const auto error = [](const std::string& keys) {
    return error_of([&] { static_cast<void>(wind_of(wind(keys)).load({600, 2}, {}, 1)); });
  };
  EXPECT_THAT(error("rotor.speed = 12.1"), HasSubstr("as in \"12 rpm\""));
  EXPECT_THAT(error("parked = true"), HasSubstr("parked_coefficient"));
  EXPECT_THAT(error("rotor.speed = 0.2\nrotor_averaging = false"), HasSubstr("always averages"));
  EXPECT_THAT(error("rotor = { speed = 0.2, tower_shadow = { diameter = 4, distance = 1 } }"),
              HasSubstr("inside the tower"));
}

TEST(FatigueRecords, TheirEquivalentMomentDoesTheirMeanDamageAndScattersLess) {
  const auto scatter = [](int records) {
    const StudyFolder folder(mast::study(fmt::format("records = {}\n", records) + damped +
                                             wind(R"(
      [outputs]
      damage = { quantity = "damage", level = -20, diameter = 2, wall = 1, stress_concentration = 1, thickness_exponent = 0, curve = [{ slope = 4, log_a = 12 }] }
      load = { quantity = "equivalent_moment", level = -20 })",
                                                  0.1),
                                         mast::soft),
                             mast::geometry);
    const auto model = make_model(fatigue::make_fatigue_model, folder.study);
    Eigen::ArrayXd loads(20);
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      const auto solved = solve(*model, {.seed = seed});
      EXPECT_NEAR(solved["damage"] / (600 * std::pow(solved["load"] / (pi / 4) / 1e6, 4) / 1e12), 1,
                  1e-9);
      loads[seed] = solved["load"];
    }
    return std::sqrt((loads - loads.mean()).square().mean());
  };
  EXPECT_LT(scatter(16), scatter(1) / 2);  // A quarter is expected.
}

/// The amplification of the soft mast under an imbalance, which no aerodynamic damping resists.
double shaken(const std::string& damping, double angular) {
  const auto rotor = fmt::format("rotor = {{ speed = {}, mass_imbalance = 1 }}", angular / 2 / pi);
  return mast::solved(damping + wind(rotor) + spreads, mast::soft)["across"] * std::sqrt(2) /
         (angular * angular * mast::height);
}

TEST(FatigueDamping, EachKindLimitsAResonanceAsInOneOscillator) {
  const double natural = std::sqrt(mast::stiffness / mast::mass);
  for (const double angular : {natural, 0.9 * natural}) {
    const auto check = [&](const std::string& damping, double resistance) {
      EXPECT_NEAR(shaken(damping, angular) / std::abs(mast::amplification(angular, resistance)), 1,
                  0.005)
          << damping;
    };
    const double modal = 2 * 0.01 * natural * mast::mass * angular;
    const std::string damper = "dampers = [{ on = 'top', damping = { x = 2e4, y = 2e4 } }]\n";
    check("damping = { ratio = 0.01 }", modal);
    check("damping = { loss_factor = 0.03 }", 0.03 * mast::stiffness);
    check(damper, 2e4 * angular);
    check(damper + "damping = { ratio = 0.01 }", modal + 2e4 * angular);
  }
}

TEST(FatigueDamping, AModeThatNoDamperReachesIsRefused) {
  EXPECT_THAT(error_of([] { shaken("dampers = [{ on = 'top', damping = { z = 2e4 } }]", 1); }),
              HasSubstr("has no damping in its mode"));
}

}  // namespace
}  // namespace fieldcast::test::rotors
