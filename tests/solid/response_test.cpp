#include <complex>

#include "tests/solid/pieces.hpp"

namespace fieldcast::test {
namespace {

using fem::make_harmonic_model;
using fem::make_random_model;
using namespace std::complex_literals;

/// A mass on a weightless rod, which resonates at 50 Hz.
namespace sprung_mass {

const double stiffness = 200e9 * 1e-4;
const double mass = stiffness / std::pow(2 * pi * 50, 2);
const std::string geometry = piece::line("r", {0, 0, 0}, {0, 0, 1});
const std::string force = "loads = [{ on = 'r1', force = [0, 0, 100] }]\n";
const std::string top = "at = [0, 0, 1], ";

std::string study(const std::string& keys) {
  return part(fmt::format(R"(
    rods = [{{ on = "r", area = 1e-4 }}]
    supports = [{{ on = "r0", fix = "xyz" }}, {{ on = "r1", fix = "xy" }}]
    masses = [{{ on = "r1", mass = {} }}]
    {})",
                          mass, keys),
              200e9, 0.3, 1e-3);
}

/// The motion over that which the same force gives at rest.
std::complex<double> gain(double hertz, double ratio, double loss = 0) {
  return 1.0 / (1 - std::pow(hertz / 50, 2) + 1i * (2 * ratio * hertz / 50 + loss));
}

}  // namespace sprung_mass

TEST(HarmonicResponseRanks, OneModeWithEachViscousDamping) {
  using namespace sprung_mass;
  const double rest = 100 / stiffness;
  for (const auto& damping : {std::string("damping = { ratio = 0.03 }"),
                              std::string("damping = { ratio = 0.03, frequencies = [50, 200] }"),
                              fmt::format("dampers = [{{ on = 'r1', damping = {{ z = {} }} }}]",
                                          0.06 * std::sqrt(stiffness * mass))}) {
    const double peak = 1 / (0.06 * std::sqrt(1 - 9e-4));
    piece::expect_exact(
        make_harmonic_model, study(fmt::format("{}band = [10, 100]\n{}", force, damping)), geometry,
        {{"displacement_z", top + "frequency = 40", rest * std::abs(gain(40, 0.03))},
         {"displacement_z", top + "frequency = 60, statistic = 'phase'",
          std::arg(gain(60, 0.03)) * 180 / pi},
         {"velocity_z", top + "frequency = 50", 100 * pi * rest / 0.06},
         {"acceleration", "frequency = 90",
          std::pow(180 * pi, 2) * rest * std::abs(gain(90, 0.03))},
         {"displacement", "", rest * peak},
         {"von_mises", "", 1e6 * peak},
         {"displacement", "statistic = 'peak_frequency'", 50 * std::sqrt(1 - 18e-4)}},
        {1e-5, 1e-8});
  }
}

TEST(HarmonicResponse, StructuralDampingOverASweep) {
  using namespace sprung_mass;
  const auto solved = piece::expect_exact(
      make_harmonic_model,
      study(force + "band = [10, 110]\nsweep = 101\ndamping = { loss_factor = 0.04 }"), geometry,
      {{"displacement", "", 100 / stiffness / 0.04}}, {1e-5, 1e-8});
  std::vector<double> expected;
  for (int hertz = 10; hertz <= 110; ++hertz)
    expected.push_back(100 / stiffness * std::abs(gain(hertz, 0, 0.04)));
  EXPECT_THAT(solved.lists.at("sweep_of_o0"), each_within(1e-5, expected));
}

TEST(HarmonicResponse, AShakingBaseGivesRelativeMotionAndAbsoluteAcceleration) {
  using namespace sprung_mass;
  piece::expect_exact(
      make_harmonic_model, study("base_acceleration = [0, 0, 3]\ndamping = { ratio = 0.05 }"),
      geometry,
      {{"displacement_z", top + "frequency = 70", 3 * mass / stiffness * std::abs(gain(70, 0.05))},
       {"acceleration_z", top + "frequency = 70", 3 * std::abs((1.0 + 0.14i) * gain(70, 0.05))},
       {"acceleration_z", "at = [0, 0, 0], frequency = 70", 3}},
      {1e-5, 1e-8});
}

TEST(HarmonicResponse, LoadsAddWithTheirPhasesAndGrowWithFrequency) {
  using namespace sprung_mass;
  const auto motion = (30.0 + 40i) * 0.04 / stiffness * gain(20, 0.05);
  piece::expect_exact(make_harmonic_model, study(R"(
    loads = [{ on = "r1", force = [0, 0, 30] }, { on = "r1", force = [0, 0, 40], phase = 90 }]
    amplitude = "(f / 100)^2"
    damping = { ratio = 0.05 })"),
                      geometry,
                      {{"displacement_z", top + "frequency = 20", std::abs(motion)},
                       {"displacement_z", top + "frequency = 20, statistic = 'phase'",
                        std::arg(motion) * 180 / pi}},
                      {1e-5, 1e-8});
}

TEST(HarmonicResponse, TheYieldRatioCoversTheWholeBand) {
  using namespace sprung_mass;
  auto text = study(force +
                    "band = [10, 100]\ndamping.loss_factor = 0.01\n[outputs]\nu = { quantity = "
                    "'displacement', frequency = 10 }");
  text.insert(text.find("poisson_ratio"), "yield_strength = 50e6, ");
  EXPECT_NEAR(solve_text(make_harmonic_model, text, geometry)["yield_ratio"], 2, 1e-4);
}

TEST(HarmonicResponse, AnUndampedResonanceInTheBandIsRefused) {
  using namespace sprung_mass;
  EXPECT_THAT(error_of([] {
                solve_text(
                    make_harmonic_model,
                    study(force + "band = [10, 100]\n[outputs]\nu = { quantity = 'displacement' }"),
                    geometry);
              }),
              testing::HasSubstr("damping"));
}

// Two modes lie below this frequency, and the stress at the load comes mostly from the others.
TEST(HarmonicResponseRanks, WavesInABarNeedTheTruncatedModes) {
  const auto modulus = 200e9 * (1.0 + 0.02i);
  const auto wave = 2 * pi * 4500 / std::sqrt(modulus / 8000.0);
  const std::string keys = R"(
    supports = [{ on = "bx0", fix = "x" }, { on = ["by0", "by1"], fix = "y" }, { on = ["bz0", "bz1"], fix = "z" }]
    loads = [{ on = "bx1", pressure = 1e6 }]
    damping = { loss_factor = 0.02 })";
  piece::expect_exact(make_harmonic_model, part(keys, 200e9, 0),
                      piece::box("b", {0, 0, 0}, {1, 0.05, 0.05}, 40),
                      {{"displacement_x", "at = [1, 0, 0], frequency = 4500",
                        std::abs(1e6 * std::tan(wave) / (modulus * wave))},
                       {"stress_xx", "at = [1, 0, 0], frequency = 4500", 1e6},
                       {"von_mises", "at = [0.5, 0, 0], frequency = 4500",
                        std::abs(1e6 * std::cos(wave / 2.0) / std::cos(wave))}},
                      {4e-3, 3e-4});
}

TEST(HarmonicResponse, AFreeBodyMovesAsAMassBelowItsModes) {
  piece::expect_exact(make_harmonic_model, part("loads = [{ on = 'bx1', force = [80, 0, 0] }]"),
                      piece::box("b", {0, 0, 0}, {1, 0.1, 0.1}),
                      {{"acceleration_x", "at = [0.5, 0, 0], frequency = 1", 1}}, {1e-5, 1e-6});
}

TEST(HarmonicResponse, APreloadOfHalfEulersLoadDoublesTheDeflection) {
  const double rigidity = 200e9 * pi * 1e-8 / 64;
  piece::expect_exact(
      make_harmonic_model,
      part(fmt::format(R"x(
    beams = [{{ on = "c", section = {{ type = "circle", diameter = 0.01 }} }}]
    supports = [{{ on = "c0", fix = "xyz rx" }}, {{ on = "c1", fix = "yz" }}]
    loads = [{{ on = "c", force_per_length = [0, 0, "sin(pi * x)"] }}]
    preload = "push"
    load_cases.push.loads = [{{ on = "c1", force = [{}, 0, 0] }}])x",
                       -pi * pi * rigidity / 2)),
      piece::line("c", {0, 0, 0}, {1, 0, 0}, 12),
      {{"displacement_z", "at = [0.5, 0, 0], frequency = 0.01", 2 / (std::pow(pi, 4) * rigidity)}},
      {1e-3, 6e-4});
}

TEST(RandomResponseRanks, OneModeUnderWhiteNoise) {
  using namespace sprung_mass;
  for (const double ratio : {0.001, 0.05}) {
    const auto noise =
        fmt::format("psd = 0.04\nband = [0, 1e5]\ndamping = {{ ratio = {} }}\n", ratio);
    const double miles = std::sqrt(pi * 50 * 0.04 / (4 * ratio));
    piece::expect_exact(make_random_model, study(force + noise), geometry,
                        {{"displacement_z", "at = [0, 0, 1]", 100 / stiffness * miles},
                         {"von_mises", "", 1e6 * miles},
                         {"displacement_z", top + "statistic = 'crossing_rate'", 50}},
                        {1e-4, 3e-5});
    piece::expect_exact(
        make_random_model, study("base_acceleration = [0, 0, 1]\n" + noise), geometry,
        {{"acceleration_z", "at = [0, 0, 1]", miles * std::sqrt(1 + 4 * ratio * ratio)}},
        {1e-4, 3e-5});
  }
}

TEST(RandomResponse, ATableIsStraightOnLogarithmicAxes) {
  using namespace sprung_mass;
  piece::expect_exact(
      make_random_model,
      study("base_acceleration = [0, 0, 2]\ndamping = { ratio = 0.02 }\npsd = [[10, 1], [20, 4], "
            "[80, 4], [160, 2]]"),
      geometry,
      {{"acceleration_z", "at = [0, 0, 0]", 2 * std::sqrt(70.0 / 3 + 240 + 320 * std::log(2))}},
      {1e-5});
}

// In a narrow band, the ranges have Rayleigh's distribution.
TEST(RandomResponse, DamageInANarrowBand) {
  using namespace sprung_mass;
  const double megapascals = 20 * std::abs(gain(5, 0.02));
  const double exact =
      5 * 3600 * std::pow(2 * std::sqrt(2) * 1.5 * megapascals, 3) * std::tgamma(2.5) / 1e12;
  const auto solved = solve_text(make_random_model, study(force + R"(
    psd = 4000
    band = [4.95, 5.05]
    damping = { ratio = 0.02 }
    [outputs.damage]
    quantity = "von_mises"
    statistic = "damage"
    duration = "1 h"
    stress_concentration = 1.5
    curve = [{ slope = 3, log_a = 12 }])"),
                                 geometry);
  EXPECT_NEAR(solved["damage"] / exact, 1, 1e-3);
}

}  // namespace
}  // namespace fieldcast::test
