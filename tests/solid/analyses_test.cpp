#include "tests/solid/pieces.hpp"

namespace fieldcast::test {
namespace {

using piece::expect_exact;

const std::string prism_geo = piece::box("b", {0, 0, 0}, {1, 0.1, 0.2}, 4);
const std::string prism_slides =
    "supports = [{ on = 'bx0', fix = 'x' }, { on = 'by0', fix = 'y' }, { on = 'bz0', fix = 'z' "
    "}]\n";

TEST(AnalysesRanks, EachAnalysisAndCombinationGivesItsOwnOutputs) {
  const double rigidity = 200e9 * pi * 1e-8 / 64;
  const double area = pi * 1e-4 / 4;
  const double euler = pi * pi * rigidity;
  const double first = pi / 2 * std::sqrt(rigidity / (8000 * area));
  expect_exact(
      fem::make_analyses_model, part(R"(
    beams = [{ on = "c", section = { type = "circle", diameter = 0.01 } }]
    supports = [{ on = "c0", fix = "xyz rx" }, { on = "c1", fix = "yz" }]
    load_cases.push.loads = [{ on = "c1", force = [-100, 0, 0] }]
    load_cases.dead.gravity = [0, 0, -10]
    analyses.service = { type = "static", combination = { push = 1, dead = 1 } }
    analyses.ultimate = { type = "static", combination = { push = 1.5, dead = 1.35 } }
    analyses.free = { type = "modal" }
    analyses.loaded = { type = "modal", combination = { push = 3 } }
    analyses.stability = { type = "buckling", combination = "push" })"),
      piece::line("c", {0, 0, 0}, {1, 0, 0}, 12),
      {{"displacement_z", "analysis = 'service'", -5 * 8e4 * area / (384 * rigidity)},
       {"load_factor", "mode = 1", euler / 100},
       {"axial_force", "analysis = 'ultimate'", -150},
       {"bending_moment_y", "analysis = 'ultimate', at = [0.5, 0, 0]", -1.35 * 8e4 * area / 8},
       {"frequency", "analysis = 'free', mode = 1", first},
       {"frequency", "analysis = 'loaded', mode = 1", first * std::sqrt(1 - 300 / euler)},
       {"mass", "", 8000 * area}},
      {1e-3, 5e-4});
}

TEST(Analyses, NothingIsLeftToGuess) {
  const auto error = [](const std::string& keys) {
    return error_in(
        fem::make_analyses_model,
        part(clamped + "analyses.a = { type = 'static', gravity = [0, 0, 1] }\n" + keys));
  };
  EXPECT_THAT(error("gravity = [0, 0, 1]"), testing::HasSubstr("belongs to no analysis"));
  EXPECT_THAT(error("analyses.b.type = 'static'\n[outputs]\nu.quantity = 'displacement'"),
              testing::HasSubstr("which analysis"));
  EXPECT_THAT(error("analyses.b = { type = 'static', combination = 'snow' }"),
              testing::HasSubstr("combination"));
  EXPECT_THAT(error("load_cases.snow.gravity = [0, 0, 1]"), testing::HasSubstr("snow"));
}

TEST(PrescribedDisplacementRanks, StretchesABar) {
  expect_exact(fem::make_static_model,
               part(prism_slides + "displacements = [{ on = 'bx1', x = '1 mm' }]"), prism_geo,
               {{"stress_xx", "", 200e6},
                {"reaction_x", "on = 'bx1'", 4e6},
                {"strain_energy", "", 2000},
                {"displacement_y", "", -3e-5},
                {"max_principal_stress", "", 200e6},
                {"section_force_x", "at = [0.4, 0, 0], normal = [1, 0, 0]", 4e6}});
}

TEST(PrescribedDisplacement, PureShearHasOppositePrincipalStresses) {
  const double shear = 200e9 / 2.6 * 1e-3;
  expect_exact(fem::make_static_model,
               part("displacements = [{ on = ['bx0', 'bx1', 'by0', 'by1', 'bz0', 'bz1'], x = '1e-3 "
                    "* y', y = 0, z = 0 }]"),
               prism_geo,
               {{"max_principal_stress", "at = [0.3, 0.05, 0.1]", shear},
                {"min_principal_stress", "", -shear},
                {"von_mises", "region = 'b'", std::sqrt(3) * shear}});
}

TEST(PrescribedDisplacement, TurnsTheEndOfABeam) {
  expect_exact(fem::make_static_model, part(R"(
    beams = [{ on = "c", section = { type = "circle", diameter = 0.01 } }]
    supports = [{ on = "c0", fix = "all" }]
    displacements = [{ on = "c1", rz = 0.01 }])"),
               piece::line("c", {0, 0, 0}, {2, 0, 0}),
               {{"displacement_y", "", 0.01},
                {"reaction_moment_z", "on = 'c1'", 0.005 * 200e9 * pi * 1e-8 / 64}});
}

TEST(LocalSupportsRanks, ARollerOnASlopePushesAlongItsNormal) {
  expect_exact(fem::make_static_model, part(R"(
    beams = [{ on = "c", section = { type = "circle", diameter = 0.05 } }]
    supports = [{ on = "c0", fix = "xyz rx" }, { on = "c1", fix = "y z", axes = [[2, 0, 1], [0, 1, 0]] }]
    loads = [{ on = "c", force_per_length = [0, 0, -100] }])"),
               piece::line("c", {0, 0, 0}, {2, 0, 0}),
               {{"reaction_z", "on = 'c1'", 100},
                {"reaction_x", "on = 'c1'", -50},
                {"axial_force", "", -50}});
}

// Lamé's tube, as a sector of 30 degrees whose faces are held around it.
TEST(LocalSupports, AxesMayTurnWithThePlace) {
  expect_exact(fem::make_static_model, part(R"x(
    supports = [{ where = "y <= 0", fix = "y" }, { where = "y >= x * tan(pi / 6)", fix = "y", axes = [["x", "y", 0], ["-y", "x", 0]] },
                { where = "z <= 0", fix = "z" }]
    loads = [{ where = "x^2 + y^2 <= 1", pressure = 3e6 }])x"),
               R"(
    Point(1) = {1, 0, 0}; l[] = Extrude {1, 0, 0} { Point{1}; Layers{12}; };
    s[] = Extrude {{0, 0, 1}, {0, 0, 0}, Pi / 6} { Curve{l[1]}; Layers{6}; Recombine; };
    Extrude {0, 0, 0.1} { Surface{s[1]}; Layers{1}; Recombine; })",
               {{"displacement_x", "at = [2, 0, 0]", 2e-5}, {"max_principal_stress", "", 5e6}},
               {5e-3});
}

TEST(SpinRanks, StretchesABladeAndStiffensItsFlapping) {
  const std::string blade = R"(
    beams = [{ on = "c", section = { type = "rectangle", width = 0.004, height = 0.002 } }]
    supports = [{ on = "c0", fix = "all" }]
    )";
  const auto geometry = piece::line("c", {0, 0, 0}, {1, 0, 0}, 16);
  const double unit = 0.002 * std::sqrt(200e9 / 12 / 8000);
  const auto spin =
      fmt::format("spin = {{ axis = [0, 0, 1], frequency = {} }}", 6 * unit / (2 * pi));
  expect_exact(fem::make_static_model, part(blade + spin), geometry,
               {{"reaction_x", "", -8000 * 8e-6 * 36 * unit * unit / 2}}, {1e-4, 1e-5});
  // Wright, Smith, Thresher and Wang (1982) give 7.3604 at a speed of 6, and 4.7973 at 3. The
  // second mode is in the plane of rotation, where the blade is twice as stiff, and is softened.
  expect_exact(fem::make_modal_model, part(blade + spin), geometry,
               {{"frequency", "mode = 1", 7.3604 * unit / (2 * pi)},
                {"frequency", "mode = 2", 2 * std::sqrt(4.7973 * 4.7973 - 9) * unit / (2 * pi)}},
               {1e-3, 1e-4});
}

// With its own stretch, a bar's tip moves by tan(k) / k - 1, where k² = density × speed² / modulus.
TEST(Spin, TheBandAllowsForTheGrowthOfTheCentrifugalForces) {
  constexpr double k = 0.5;
  const StudyFolder files(part(fmt::format(R"(
    beams = [{{ on = "c", section = {{ type = "circle", diameter = 0.01 }} }}]
    supports = [{{ on = "c0", fix = "all" }}]
    spin = {{ axis = [0, 0, 1], frequency = {} }}
    [outputs]
    tip = {{ quantity = "displacement_x" }})",
                                           k * 5000 / (2 * pi))),
                          piece::line("c", {0, 0, 0}, {1, 0, 0}, 16));
  const auto solved =
      solve(*make_model(fem::make_static_model, files.study), {.estimate_errors = true});
  EXPECT_NEAR(solved["tip"], std::tan(k) / k - 1, solved.errors[0].half_width);
  EXPECT_FALSE(solved.errors[0].ok());
}

TEST(PeakStress, IsSingularWhereAShearRunsIntoAPlaneOfSymmetry) {
  const auto is_singular = [](const std::string& force) {
    const StudyFolder files(part(fmt::format(R"(
      shells = [{{ thickness = 0.01 }}]
      supports = [{{ on = "b", fix = "z rx ry" }}, {{ on = "bx0", fix = "x" }}, {{ on = "by0", fix = "y" }}]
      loads = [{{ on = "by1", force_per_length = [{}] }}]
      [outputs]
      peak = {{ quantity = "von_mises" }})",
                                             force)),
                            piece::plate("b", {0, 0, 0}, {1, 0, 0}, {0, 1, 0}, 8, 8));
    return solve(*make_model(fem::make_static_model, files.study), {.estimate_errors = true})
        .errors[0]
        .singular;
  };
  EXPECT_TRUE(is_singular("1, 0, 0"));
  EXPECT_FALSE(is_singular("0, 1, 0"));
}

TEST(SectionForcesRanks, BalanceTheLoadsBeyondTheCut) {
  const std::string loads = R"(
    supports = [{ on = "bx0", fix = "all" }]
    loads = [{ on = "bx1", force = [0, 0, -500] }]
    gravity = [0, 0, -10]
    )";
  const std::string cut = "at = [0.4, 0.05, 0], normal = [1, 0, 0]";
  const std::vector<piece::Exact> outputs{{"section_force_z", cut, -500 - 0.6 * 1600},
                                          {"section_moment_y", cut, 300 + 0.18 * 1600},
                                          {"mass", "region = 'b'", 160}};
  expect_exact(fem::make_static_model, part(loads), prism_geo, outputs, {5e-3});
  expect_exact(fem::make_static_model, part(loads + "shells = [{ thickness = 0.2 }]"),
               piece::plate("b", {0, 0, 0}, {1, 0, 0}, {0, 0.1, 0}, 4, 1), outputs, {5e-3});
}

}  // namespace
}  // namespace fieldcast::test
