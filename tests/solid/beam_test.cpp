#include "tests/solid/examples.hpp"

namespace fieldcast::test {
namespace {

constexpr double beam_e = 200e9;
constexpr double beam_g = beam_e / 2.6;

/// A steel beam from "root", at the origin, along x to "tip".
Solved line_beam(double length, int cells, const std::string& keys) {
  return solve_banded(
      part(fmt::format("parameters = {{ length = {}, cells = {} }}\n{}", length, cells, keys)),
      fmt::format("DefineConstant[length = 1, cells = 1];\nInclude \"{}\";",
                  source_path("examples/verification/beams/line.geo").string()));
}

const std::string beam_clamp = "supports = [{ on = 'root', fix = 'all' }]\n";

/// A bar 0.1 wide and 0.2 high.
const std::string beam_bar = "section = { type = 'rectangle', width = 0.1, height = 0.2 }";
constexpr double bar_a = 0.02;
constexpr double bar_iy = 0.1 * 0.008 / 12;
constexpr double bar_iz = 0.2 * 0.001 / 12;
constexpr double bar_shear = 5. / 6 * beam_g * bar_a;

struct HandbookSection {
  std::string keys;
  double area, iy, iz, torsion_constant, torsion_modulus;
  double half_width, half_height;
  double shear_area_z;
};

// Torsion is from Roark's tables and Bredt's formula, and shear from Cowper's factors, except
// for the rectangle's usual 5/6.
std::vector<HandbookSection> handbook_sections() {
  const double tube = pi / 4 * (1e-4 - std::pow(0.09, 4));
  const double ratio = 0.81 / std::pow(1.81, 2);
  const double circle = pi / 4 * 1e-4;
  const double box_area = 0.1 * 0.2 - 0.096 * 0.192;
  const double box_m = 0.098 * 0.004 / (0.196 * 0.002);
  const double i_area = 2 * 0.1 * 0.004 + 0.192 * 0.002;
  const double i_m = 2 * 0.1 * 0.004 / (0.196 * 0.002);
  const double i_torsion = (2 * 0.1 * std::pow(0.004, 3) + 0.192 * std::pow(0.002, 3)) / 3;
  // For a thin box, and with `flanges` = 3 for an I.
  const auto cowper = [](double m, double n, double flanges) {
    return 13 * std::pow(1 + 3 * m, 2) /
           (12 + 72 * m + 150 * m * m + 90 * m * m * m +
            0.3 * (11 + 66 * m + 135 * m * m + 90 * m * m * m) +
            (flanges == 1 ? 10 * n * n * (3.3 * m + 3 * m * m)
                          : 30 * n * n * (m + m * m) + 1.5 * n * n * (8 * m + 9 * m * m)));
  };
  return {
      {"type = 'tube', diameter = 0.2, wall = 0.01", pi * 0.0019, tube, tube, 2 * tube, 20 * tube,
       0.1, 0.1, pi * 0.0019 * 7.8 / (8.8 + 23.6 * ratio)},
      {"type = 'circle', diameter = 0.2", pi * 0.01, circle, circle, 2 * circle, 20 * circle, 0.1,
       0.1, pi * 0.01 * 7.8 / 8.8},
      {"type = 'rectangle', width = 0.1, height = 0.2", bar_a, bar_iy, bar_iz, 0.229 * 0.2 * 0.001,
       0.246 * 0.2 * 0.01, 0.05, 0.1, bar_shear / beam_g},
      {"type = 'box', width = 0.1, height = 0.2, flange = 0.004, web = 0.002", box_area,
       bar_iy - 0.096 * std::pow(0.192, 3) / 12, bar_iz - 0.192 * std::pow(0.096, 3) / 12,
       2 * std::pow(0.098 * 0.196, 2) / (0.098 / 0.004 + 0.196 / 0.002), 2 * 0.098 * 0.196 * 0.002,
       0.05, 0.1, box_area * cowper(box_m, 0.5, 1)},
      {"type = 'i', width = 0.1, height = 0.2, flange = 0.004, web = 0.002", i_area,
       bar_iy - 0.098 * std::pow(0.192, 3) / 12, (0.008 * 0.001 + 0.192 * std::pow(0.002, 3)) / 12,
       i_torsion, i_torsion / 0.004, 0.05, 0.1, i_area * cowper(i_m, 0.1 / 0.196, 3)},
      {"type = 'general', area = 0.01, iy = 3e-5, iz = 2e-5, torsion_constant = 1e-5, width = 0.1, "
       "height = 0.3, torsion_modulus = 2e-4, shear_area_y = 0.007, shear_area_z = 0.004",
       0.01, 3e-5, 2e-5, 1e-5, 2e-4, 0.05, 0.15, 0.004}};
}

Solved loaded_section(const HandbookSection& section, const std::string& load,
                      const std::string& outputs) {
  return line_beam(1, 1,
                   fmt::format("{}beams = [{{ on = 'beam', section = {{ {} }} }}]\n"
                               "loads = [{{ on = 'tip', {} }}]\n[outputs]\n{}",
                               beam_clamp, section.keys, load, outputs));
}

TEST(BeamSection, StretchesAndBendsAsInTheHandbook) {
  for (const auto& section : handbook_sections()) {
    const auto beam = loaded_section(section, "force = [1e4, 0, 0], moment = [0, 300, 200]", R"(
      mass = { quantity = "mass" }
      stretch = { quantity = "displacement_x", at = [1, 0, 0] }
      about_y = { quantity = "rotation_y", at = [1, 0, 0] }
      about_z = { quantity = "rotation_z", at = [1, 0, 0] }
      stress = { quantity = "stress_xx" })");
    const double top = 300 * section.half_height / section.iy;
    const double side = 200 * section.half_width / section.iz;
    const bool round = section.iy == section.iz;
    EXPECT_THAT(
        beam.outputs,
        each_within(1e-6, {8000 * section.area, 1e4 / beam_e / section.area,
                           300 / beam_e / section.iy, 200 / beam_e / section.iz,
                           1e4 / section.area + (round ? std::hypot(top, side) : top + side)}))
        << section.keys;
  }
}

TEST(BeamSection, TwistsAsInTheHandbook) {
  for (const auto& section : handbook_sections()) {
    const auto beam = loaded_section(section, "moment = [10, 0, 0]", R"(
      twist = { quantity = "rotation_x", at = [1, 0, 0] }
      stress = { quantity = "von_mises" })");
    EXPECT_NEAR(beam["twist"] * beam_g * section.torsion_constant / 10, 1, 0.01) << section.keys;
    EXPECT_NEAR(beam["stress"] * section.torsion_modulus / 10 / std::sqrt(3), 1, 0.02)
        << section.keys;
  }
}

TEST(BeamSection, ShearsAsInTheHandbook) {
  for (const auto& section : handbook_sections()) {
    const auto beam = loaded_section(section, "force = [0, 0, 1e3]",
                                     "tip = { quantity = 'displacement_z', at = [1, 0, 0] }");
    const double shear = beam["tip"] - 1e3 / (3 * beam_e * section.iy);
    EXPECT_NEAR(shear * beam_g * section.shear_area_z / 1e3, 1, 0.01) << section.keys;
  }
}

TEST(BeamRanks, SectionForcesAndStressesFollowFromStatics) {
  const auto beam = line_beam(2, 4, beam_clamp + "beams = [{ on = 'beam', " + beam_bar + R"( }]
    loads = [{ on = "tip", force = [500, 200, 0], moment = [70, 0, 0] },
             { on = "beam", force_per_length = [0, 0, -1000] }]
    [outputs]
    n = { quantity = "axial_force", at = [0.7, 0, 0] }
    vy = { quantity = "shear_force_y", at = [0.7, 0, 0] }
    vz = { quantity = "shear_force_z", at = [0.7, 0, 0] }
    torque = { quantity = "torque", at = [0.7, 0, 0] }
    my = { quantity = "bending_moment_y", at = [0.7, 0, 0] }
    mz = { quantity = "bending_moment_z", at = [0.7, 0, 0] }
    greatest = { quantity = "bending_moment_y" }
    inside = { quantity = "stress_xx", at = [0.7, 0.02, 0.07] }
    sag = { quantity = "displacement_z", at = [2, 0, 0] })");
  const std::vector<double> exact = {500,
                                     200,
                                     -1300,
                                     70,
                                     845,
                                     260,
                                     2000,
                                     500 / bar_a + 845 * 0.07 / bar_iy - 260 * 0.02 / bar_iz,
                                     -2000 / (beam_e * bar_iy) - 2000 / bar_shear};
  EXPECT_THAT(beam.outputs, each_within(0.001, exact));
  expect_bands_hold(beam, exact);
}

TEST(Beam, TheOrientationTurnsTheSection) {
  const auto beam = line_beam(
      1, 1, beam_clamp + "beams = [{ on = 'beam', " + beam_bar + R"(, orientation = [0, 1, 1] }]
    loads = [{ on = "tip", moment = [0, 100, 0] }]
    [outputs]
    y = { quantity = "rotation_y", at = [1, 0, 0] }
    z = { quantity = "rotation_z", at = [1, 0, 0] })");
  EXPECT_THAT(beam.outputs, each_within(1e-6, {50 / beam_e * (1 / bar_iz + 1 / bar_iy),
                                               50 / beam_e * (1 / bar_iz - 1 / bar_iy)}));
}

// The diameter halves from the root to the tip. The stress is then greatest where it is 1.5 times
// the tip's, at mid-length.
TEST(BeamRanks, ATaperedCantileverMatchesItsIntegrals) {
  const auto beam = line_beam(2, 8, beam_clamp + R"(
    beams = [{ on = "beam", section = { type = "circle", diameter = "0.2 - 0.05 * x" } }]
    loads = [{ on = "tip", force = [0, 0, 1e3] }]
    [outputs]
    mass = { quantity = "mass" }
    tip = { quantity = "displacement_z", at = [2, 0, 0] }
    stress = { quantity = "stress_xx", at = [1, 0, -0.075] }
    greatest = { quantity = "von_mises" })");
  const double stress = 1e3 * 32 / (pi * std::pow(0.15, 3));
  const std::vector<double> exact = {
      8000 * pi / 12 * 2 * 0.07,
      1e3 * 8 / (3 * beam_e * pi / 64 * 0.008 * 0.1) + 2e3 / (7.8 / 8.8 * beam_g * pi / 4 * 0.02),
      stress, stress};
  EXPECT_THAT(beam.outputs, each_within(0.001, exact));
  expect_bands_hold(beam, exact);
}

TEST(Beam, AnOffsetTurnsAnAxialForceIntoAMoment) {
  const auto beam = line_beam(
      2, 2, beam_clamp + "beams = [{ on = 'beam', " + beam_bar + R"(, offset = [0, 0, 0.3] }]
    loads = [{ on = "tip", force = [1e3, 0, 0] }]
    [outputs]
    stretch = { quantity = "displacement_x", at = [2, 0, 0] }
    rise = { quantity = "displacement_z", at = [2, 0, 0] }
    moment = { quantity = "bending_moment_y" }
    stress = { quantity = "stress_xx" })");
  EXPECT_THAT(beam.outputs,
              each_within(1e-6, {2e3 / beam_e * (1 / bar_a + 0.09 / bar_iy), 600 / beam_e / bar_iy,
                                 -300, 1e3 / bar_a + 30 / bar_iy}));
}

// The span beyond the hinge is simply supported, and hands half of its load to the cantilever.
TEST(BeamRanks, AHingeMakesAGerberBeam) {
  const auto beam = solve_banded(part("beams = [{ on = 'arm', " + beam_bar + " }, { on = 'span', " +
                                      beam_bar + R"(, hinges = [{ on = "hinge", release = "ry" }] }]
    supports = [{ on = "root", fix = "all" }, { on = "end", fix = "z" }]
    loads = [{ on = "span", force_per_length = [0, 0, -1000] }]
    [outputs]
    prop = { quantity = "reaction_z", on = "end" }
    root = { quantity = "bending_moment_y", region = "arm" }
    sag = { quantity = "displacement_z", at = [2, 0, 0] })"),
                                 R"(
    Point(1) = {0, 0, 0}; Point(2) = {2, 0, 0}; Point(3) = {5, 0, 0};
    Line(1) = {1, 2}; Line(2) = {2, 3}; Transfinite Curve{:} = 5;
    Physical Curve("arm") = {1}; Physical Curve("span") = {2};
    Physical Point("root") = {1}; Physical Point("hinge") = {2}; Physical Point("end") = {3};
  )");
  EXPECT_THAT(beam.outputs,
              each_within(1e-6, {1500, 3000, -4000 / (beam_e * bar_iy) - 3000 / bar_shear}));
}

// Castigliano's theorem for a quarter circle of radius 2, loaded out of its plane.
TEST(Beam, ACurvedBeamBendsAndTwists) {
  const auto beam = solve_banded(part(beam_clamp + R"(
    beams = [{ on = "arc", section = { type = "circle", diameter = 0.1 } }]
    loads = [{ on = "tip", force = [0, 0, 100] }]
    [outputs]
    tip = { quantity = "displacement_z", at = [0, 2, 0] })"),
                                 R"(
    Point(1) = {2, 0, 0}; Point(2) = {0, 0, 0}; Point(3) = {0, 2, 0};
    Circle(1) = {1, 2, 3}; Transfinite Curve{1} = 7;
    Physical Curve("arc") = {1}; Physical Point("root") = {1}; Physical Point("tip") = {3};
  )");
  const double i = pi / 64 * 1e-4;
  const double exact = 800 * (pi / 4 / (beam_e * i) + (0.75 * pi - 2) / (beam_g * 2 * i)) +
                       100 * pi / (7.8 / 8.8 * beam_g * pi / 4 * 0.01);
  EXPECT_NEAR(beam["tip"] / exact, 1, 0.001);
  expect_bands_hold(beam, {exact});
}

// By statics, where the arc from the place to the free end subtends the angle `a`.
TEST(Beam, TheBandsOfACurvedBeamsMomentsHoldUnderADistributedLoad) {
  for (const double a : {0.45, 0.5, 0.68, 0.73}) {
    const auto at = fmt::format("at = [{}, {}, 0]", 2 * std::sin(a), 2 * std::cos(a));
    const auto beam = solve_banded(part(beam_clamp + fmt::format(R"(
      beams = [{{ on = "arc", section = {{ type = "circle", diameter = 0.1 }}, orientation = [0, 0, 1] }}]
      loads = [{{ on = "arc", force_per_length = [100, 0, 30] }}]
      [outputs]
      in_plane = {{ quantity = "bending_moment_z", {0} }}
      torque = {{ quantity = "torque", {0} }})",
                                                                 at)),
                                   R"(
      Point(1) = {2, 0, 0}; Point(2) = {0, 0, 0}; Point(3) = {0, 2, 0};
      Circle(1) = {1, 2, 3}; Transfinite Curve{1} = 9;
      Physical Curve("arc") = {1}; Physical Point("root") = {1};
    )");
    expect_bands_hold(beam, {-400 * (std::sin(a) - a * std::cos(a)), 120 * (a - std::sin(a))});
  }
}

// Hetenyi's semi-infinite beam, and a bar on axial springs.
TEST(BeamRanks, SoilSpringsCarryAPile) {
  const auto pile = line_beam(30, 60, R"(
    beams = [{ on = "beam", section = { type = "general", area = 0.01, iy = 1e-4, iz = 1e-4, torsion_constant = 2e-4 } }]
    supports = [{ on = "tip", fix = "rx" }]
    foundations = [{ on = "beam", lateral = 5e6, axial = 2e7 }]
    loads = [{ on = "root", force = [1e4, 0, 1e3] }]
    [outputs]
    sway = { quantity = "displacement_z", at = [0, 0, 0] }
    slope = { quantity = "rotation_y", at = [0, 0, 0] }
    moment = { quantity = "bending_moment_y" }
    settlement = { quantity = "displacement_x", at = [0, 0, 0] })");
  const double beta = 0.5;
  const double alpha = 0.1;
  EXPECT_THAT(pile.outputs,
              each_within(0.005, {2e3 * beta / 5e6, 2e3 * beta * beta / 5e6,
                                  -1e3 / beta * std::exp(-pi / 4) * std::sin(pi / 4),
                                  1e4 / (beam_e * 0.01 * alpha * std::tanh(30 * alpha))}));
}

// Water moves with a beam only across it, and has no weight. A coating moves with it always.
TEST(Beam, AddedWaterActsOnlyAcrossTheBeam) {
  const std::string wet = R"(
    beams = [{ on = "beam", section = { type = "rectangle", width = 0.1, height = 0.1 }, mass_per_length = 20 }]
    added_masses = [{ on = "beam", mass_per_length = 300 }]
  )";
  const std::string first = "modes = 1\n[outputs]\nf = { quantity = 'frequency', mode = 1 }";
  const double across = 3.51602 / (2 * pi * 100) * std::sqrt(beam_e * 1e-4 / 12 / 400);
  EXPECT_NEAR(line_beam(10, 8, wet + beam_clamp + first)["f"] / across, 1, 0.001);

  const auto along = line_beam(10, 8, wet + R"(
    supports = [{ on = "root", fix = "all" }, { on = "beam", fix = "y z rx ry rz" }]
  )" + first);
  EXPECT_NEAR(along["f"] / (std::sqrt(beam_e * 0.01 / 100) / 40), 1, 0.001);

  const auto weighed = line_beam(10, 8, wet + beam_clamp + R"(
    gravity = [0, 0, -10]
    [outputs]
    mass = { quantity = "mass" }
    weight = { quantity = "reaction_z" })");
  EXPECT_THAT(weighed.outputs, each_within(1e-6, {1000, 1e4}));
}

TEST(Beam, AColumnsSquaredFrequencyFallsToZeroAtEulersLoad) {
  const double euler = pi * pi * beam_e * 1e-4 / 12 / 100;
  const auto squared = [](double load) {
    return std::pow(line_beam(10, 8,
                              fmt::format(R"(
      beams = [{{ on = "beam", section = {{ type = "rectangle", width = 0.1, height = 0.1 }} }}]
      supports = [{{ on = "root", fix = "x y z rx" }}, {{ on = "tip", fix = "y z" }}]
      loads = [{{ on = "tip", force = [{}, 0, 0] }}]
      [outputs]
      f = {{ quantity = "frequency", mode = 1 }})",
                                          -load))["f"],
                    2);
  };
  EXPECT_NEAR(0.9 / (1 - squared(0.9 * euler) / squared(0)), 1, 0.001);
}

/// Solves a NAFEMS case, and checks its bands against a finer mesh.
std::vector<double> beam_case(const std::string& name, const StudyEdits& edits = {}) {
  const auto solved = solve_edited("verification/beams/" + name, edits);
  expect_bands_hold(solved, solve_edited("verification/beams/" + name, edits, 3).outputs);
  return solved.outputs;
}

// The published values are those of slender beams. Shear and rotary inertia lower the highest group
// by up to 1.2%, so that group is checked on arms a tenth as thick.
TEST(BeamBenchmarkRanks, NafemsFv2) {
  auto published_size = beam_case("fv2");
  published_size.resize(4);
  EXPECT_THAT(published_size, each_within(0.01, {11.336, 17.709, 17.709, 45.345}));
  EXPECT_THAT(beam_case("fv2", {{"width = 0.125", "width = 0.0125"}}),
              each_within(0.001, {1.1336, 1.7709, 1.7709, 4.5345, 5.7390, 5.7390}));
}

// The published values have no shear deformation, which lowers the sixth by 1.0%.
TEST(BeamBenchmark, NafemsFv4) {
  const double i = pi / 64 * std::pow(0.5, 4);
  const auto rigid_in_shear = fmt::format(
      "type = 'general', area = {}, iy = {}, iz = {}, torsion_constant = {}", pi / 16, i, i, 2 * i);
  EXPECT_THAT(beam_case("fv4", {{R"(type = "circle", diameter = 0.5)", rigid_in_shear}}),
              each_within(0.001, {1.723, 1.727, 7.413, 9.972, 18.155, 26.957}));
  auto sheared = beam_case("fv4");
  sheared.pop_back();
  EXPECT_THAT(sheared, each_within(0.01, {1.723, 1.727, 7.413, 9.972, 18.155}));
}

TEST(BeamBenchmark, NafemsFv5) {
  EXPECT_THAT(beam_case("fv5"), each_within(0.01, {42.649, 42.649, 71.20, 125.00, 148.31, 148.31,
                                                   213.61, 284.55, 284.55}));
}

}  // namespace
}  // namespace fieldcast::test
