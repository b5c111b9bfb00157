#include "fatigue/fatigue_model.hpp"

#include "fatigue/tower_response.hpp"
#include "fatigue/wind.hpp"
#include "tests/solid/studies.hpp"

namespace fieldcast::test {
namespace {

const std::string monopile_geo =
    fmt::format("around = 8; along = 6; bottom = 10; pile_length = 30; Include \"{}\";",
                source_path("meshes/tower.geo").string());

/// A tower that is clamped in 20 m of water.
std::string monopile(const std::string& keys, double modulus = 210e9, double ratio = 0.01) {
  return part(fmt::format(R"(
    supports = [{{ on = "base", fix = "xyz" }}]
    masses = [{{ on = "top", mass = 350e3 }}]
    damping = {{ ratio = {}, frequencies = [0.3, 2] }}
    {})",
                          ratio, keys),
              modulus, 0.3, 8500);
}
const std::string rotor = R"(
  [model.wind]
  on = "top"
  hub = [0, 0, 90]
  rotor_diameter = 126
  speed = 12
  thrust_coefficient = 0.6
)";
const std::string sea = R"(
  [model.waves]
  where = "z < 11"
  depth = 20
  diameter = 6
  period = 7
  peakedness = 3.3
)";
constexpr double rigid = 210e13;
constexpr double thrust_factor = 1.225 * pi * 63 * 63 * 0.6 / 2;

Solved tired(const std::string& study) {
  return solve_text(fatigue::make_fatigue_model, study, monopile_geo);
}

TEST(Fatigue, TheBandOfACoarseMeshHoldsWhatFinerOnesGive) {
  const StudyFolder folder(monopile(sea + R"(height = 3
    [outputs]
    sway = { quantity = "moment_sd", level = -20 })"),
                           monopile_geo);
  const auto model = make_model(fatigue::make_fatigue_model, folder.study);
  const auto coarse = model->solve({.estimate_errors = true});
  const double fine = model->solve({.fidelity = {.mesh = 2}}).outputs[0];
  EXPECT_NEAR(coarse.outputs[0], fine, coarse.errors.at(0).half_width);
  EXPECT_LT(coarse.errors[0].half_width, 0.2 * fine);
}

TEST(Fatigue, ARigidTowerBendsByThrustTimesHeight) {
  const auto solved = tired(monopile(rotor + R"(turbulence = 0.01
    misalignment = 30
    [outputs]
    along = { quantity = "moment_sd", level = -20, azimuth = 30 }
    worst = { quantity = "moment_sd", level = 10 }
    across = { quantity = "peak_moment", level = -20, azimuth = 120 })",
                                     rigid));
  const double inflow = 12 * std::cos(pi / 6),
               gusts = 0.12 * std::hypot(std::cos(pi / 6), 0.8 * 0.5);
  EXPECT_NEAR(solved.figures.at("mean_thrust") / (thrust_factor * inflow * inflow), 1, 1e-3);
  // The two components of one record are a little correlated by chance.
  EXPECT_NEAR(solved["along"] / (2 * thrust_factor * inflow * gusts * 110), 1, 0.1);
  EXPECT_NEAR(solved["worst"] / solved["along"], 80.0 / 110, 1e-3);
  EXPECT_LT(solved["across"], 1e-3 * solved["along"]);
}

TEST(Fatigue, ARigidPileTakesMorisonsInertiaMoment) {
  const auto solved = tired(monopile(sea + R"(height = 3
    drag_coefficient = 0
    direction = 40
    [outputs]
    spread = { quantity = "moment_sd", level = -20 })",
                                     rigid));
  double variance = 0;
  for (int harmonic = 1; harmonic < 600; ++harmonic) {
    const double hertz = harmonic / 600.0, k = fatigue::wave_number(hertz, 20);
    const double arm = (20 - std::tanh(10 * k) / k) / k;  // The integral of s cosh ks / sinh kd.
    variance += fatigue::Jonswap{3, 7}.density(hertz) / 600 *
                std::pow(1025 * 2 * pi * 9 * std::pow(2 * pi * hertz, 2) * arm, 2);
  }
  EXPECT_NEAR(solved["spread"] / std::sqrt(variance), 1, 0.01);
}

TEST(Fatigue, DragGrowsWithTheSquareOfTheFlow) {
  const auto section = Section::parse(sea + "height = 3\ninertia_coefficient = 0", "study.toml");
  const fatigue::Waves waves(section.at("model").section().at("waves").section(), {});
  const fatigue::Record record(3600, 2);
  double flow =
      0;  // Its variance at the bed. A normal flow gives u|u| three times the square of it.
  for (int harmonic = 1; harmonic < 3600; ++harmonic) {
    const double hertz = harmonic / 3600.0;
    flow += fatigue::Jonswap{3, 7}.density(hertz) / 3600 *
            std::pow(2 * pi * hertz / std::sinh(20 * fatigue::wave_number(hertz, 20)), 2);
  }
  double variance = 0;
  for (int seed = 0; seed < 8; ++seed)
    variance += waves.load(record, {}, seed).forces.rightCols(1).squaredNorm() / 2 / 8;
  EXPECT_NEAR(std::sqrt(variance) / (1025 * 3 * std::sqrt(3) * flow), 1, 0.05);
}

TEST(Fatigue, TheRotorDampsLikeADashpotInTheFullModel) {
  // A force of 0.25 Hz at the top, until the start has died away.
  const std::string structure =
      "wind = { on = 'top', hub = [0, 0, 87.6], rotor_diameter = 1, speed = 1, turbulence = 0, "
      "thrust_coefficient = 1 }";
  const StudyFolder folder(monopile(structure, 210e9, 0.05), monopile_geo);
  const fem::Structure model(folder.study, fem::Structure::Time::absent);
  const fem::Solid solid(model, {}, MPI_COMM_WORLD);
  const fatigue::Wind wind(model.section.at("wind").section(), {});
  const fatigue::Record record(1000, 1);
  const fatigue::TowerResponse tower(
      {solid, fatigue::load_patterns(solid, &wind.hub(), nullptr), std::vector{-10.0}, 1}, record);
  fatigue::HubLoad thrust{Eigen::MatrixXcd::Ones(record.harmonics(), 1)};
  const Eigen::ArrayXd alone = tower.moments(thrust, {}).col(0).cwiseAbs();

  const auto full = solve_text(fem::make_dynamic_model,
                               monopile(R"x(
    duration = 80
    time_step = 0.02
    loads = [{ on = "top", force = ["sin(pi / 2 * t)", 0, 0] }]
    [outputs]
    a = { quantity = "stress_zz", at = [2.97, 0, -10], time = 79 }
    b = { quantity = "stress_zz", at = [2.97, 0, -10], time = 80 }
    top_a = { quantity = "displacement_x", at = [1.93, 0, 87.6], time = 79 }
    top_b = { quantity = "displacement_x", at = [1.93, 0, 87.6], time = 80 })x",
                                        210e9, 0.05),
                               monopile_geo);
  // So coarse a mesh overstates the stress of any moment, so a known one calibrates it.
  const auto steady = solve_text(fem::make_static_model, monopile(R"(
    loads = [{ on = "top", force = [-1, 0, 0] }]
    [outputs]
    a = { quantity = "stress_zz", at = [2.97, 0, -10] })"),
                                 monopile_geo);
  EXPECT_NEAR(std::hypot(full["a"], full["b"]) * 97.6 / steady["a"] / alone[250], 1, 0.005);

  // With the top's receptance r, a dashpot c leaves 1 / (1 + iωcr) of the force.
  thrust.dampers(0, 0) = std::sqrt(2e5);
  const std::complex receptance(-full["top_a"], full["top_b"]);
  EXPECT_NEAR(std::abs(tower.moments(thrust, {})(250, 0)) / alone[250],
              1 / std::abs(1.0 + std::complex(0.0, pi / 2 * 2e5) * receptance), 0.005);
}

TEST(Fatigue, DamageFollowsFromTheEquivalentMomentOnOneSlope) {
  const auto solved = tired(monopile(rotor + "turbulence = 0.15" + sea + R"(height = 3
    [outputs]
    damage = { quantity = "damage", level = -20, diameter = 6, wall = 0.06, stress_concentration = 1.3, curve = "D-corrosion" }
    load = { quantity = "equivalent_moment", level = -20, slope = 3 })"));
  const double megapascals =
      1.3 * std::pow(2.4, 0.2) * solved["load"] * 3 / (pi / 4 * (81 - std::pow(2.94, 4))) / 1e6;
  EXPECT_NEAR(solved["damage"] / (600 * std::pow(megapascals, 3) / std::pow(10, 11.687)), 1, 1e-9);
}

TEST(Fatigue, AResultDependsOnItsSeedAndInputsAlone) {
  const StudyFolder folder("inputs = { gusts.range = [0.1, 0.2], water.range = [0, 6000] }\n" +
                               monopile("added_masses = [{ on = 'top', mass = '100 * water' }, { "
                                        "where = 'z < 1', mass = 'water' }]" +
                                        rotor + R"(turbulence = "gusts"
    [outputs]
    load = { quantity = "equivalent_moment", level = -20 })"),
                           monopile_geo);
  const auto model = make_model(fatigue::make_fatigue_model, folder.study);
  const auto first = model->solve({.inputs = {0.1, 0}, .seed = 1});
  EXPECT_NE(model->solve({.inputs = {0.1, 0}, .seed = 2}).outputs, first.outputs);
  EXPECT_NEAR(model->solve({.inputs = {0.2, 0}, .seed = 1}).outputs[0] / first.outputs[0], 2, 0.1);
  EXPECT_LT(model->solve({.inputs = {0.1, 6000}, .seed = 1}).lists["frequencies"][0],
            first.lists.at("frequencies")[0]);
  EXPECT_EQ(model->solve({.inputs = {0.1, 0}, .seed = 1}).outputs, first.outputs);
}

TEST(Fatigue, AStudyThatCannotBeRightIsRefusedBeforeSolving) {
  const auto error = [](const std::string& study) {
    return error_in(fatigue::make_fatigue_model, study, monopile_geo);
  };
  EXPECT_THAT(error(monopile("")), HasSubstr("Add [model.wind] or [model.waves]"));
  EXPECT_THAT(error(monopile(rotor + "turbulence = 12")), HasSubstr("at most 1"));
  EXPECT_THAT(error(monopile(rotor + "turbulence = 0.1", 210e9, 0)), HasSubstr("no damping"));
  EXPECT_THAT(
      error(monopile(sea + "height = 1\n[outputs]\nm = { quantity = 'moment_sd', level = -30 }")),
      HasSubstr("within the body"));
  EXPECT_THAT(
      error(monopile(
          "waves = { where = 'z < 11', depth = 30, diameter = 6, period = 7, height = 1 }")),
      HasSubstr("has no face at z"));
}

}  // namespace
}  // namespace fieldcast::test
