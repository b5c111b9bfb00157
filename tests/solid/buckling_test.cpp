#include "fem/solid/errors/local_buckling.hpp"
#include "fem/solid/loading.hpp"
#include "tests/solid/pieces.hpp"

namespace fieldcast::test {
namespace {

using fem::make_buckling_model;

const std::string column_geo = piece::line("c", {0, 0, 0}, {0, 0, 2}, 12);
const std::string column_bar =
    "beams = [{ on = 'c', section = { type = 'circle', diameter = 0.01 } }]\n";
const std::string column_foot = "supports = [{ on = 'c0', fix = 'all' }]\n";
const std::string column_push = "loads = [{ on = 'c1', force = [0, 0, -1] }]\n";
const double column_area = pi * 1e-4 / 4;
const double column_rigidity = 200e9 * pi * 1e-8 / 64;
const double euler_load = pi * pi * column_rigidity / 4;

Solved expect_column(const std::string& keys, double factor) {
  return piece::expect_exact(make_buckling_model, part(column_bar + keys), column_geo,
                             {{"load_factor", "mode = 1", factor}}, {1e-3, 3e-4});
}

TEST(BucklingRanks, EulersColumns) {
  for (const auto& [foot, head, factor] : {std::tuple{"all", "rz", 0.25},
                                           {"xyz rz", "xy", 1.0},
                                           {"all", "xy", std::pow(4.493409 / pi, 2)},
                                           {"all", "xy rx ry", 4.0}})
    expect_column(
        column_push +
            fmt::format("supports = [{{ on = 'c0', fix = '{}' }}, {{ on = 'c1', fix = '{}' }}]",
                        foot, head),
        factor * euler_load);
}

TEST(Buckling, ARoundColumnsFactorsComeInPairs) {
  const auto solved = expect_column(column_foot + column_push + "modes = 4", euler_load / 4);
  EXPECT_THAT(
      solved.lists.at("load_factors"),
      each_within(1e-3, {euler_load / 4, euler_load / 4, 2.25 * euler_load, 2.25 * euler_load}));
}

TEST(Buckling, TheFactorIsInverseToALoadOfAnySize) {
  for (const double load : {1e-6, 1e3, 1e12})
    expect_column(
        column_foot + fmt::format("loads = [{{ on = 'c1', force = [0, 0, {:e}] }}]", -load),
        euler_load / 4 / load);
}

TEST(Buckling, GreenhillsHeavyColumn) {
  expect_column(column_foot + "gravity = [0, 0, -1]",
                7.83735 * column_rigidity / 8 / (8000 * column_area));
}

TEST(Buckling, APreloadIsNotScaled) {
  for (const double preload : {40.0, -300.0})
    expect_column(
        column_foot + column_push +
            fmt::format(
                "preload = 'dead'\nload_cases.dead.loads = [{{ on = 'c1', force = [0, 0, {}] }}]",
                -preload),
        euler_load / 4 - preload);
}

TEST(Buckling, HeatOrAPrescribedShorteningBucklesAHeldColumn) {
  const double strain = 4 * euler_load / (200e9 * column_area);
  expect_column("supports = [{ on = ['c0', 'c1'], fix = 'all' }]\ntemperature = 1", strain / 1e-5);
  expect_column(R"(
    supports = [{ on = "c0", fix = "all" }, { on = "c1", fix = "x y rx ry" }]
    displacements = [{ on = "c1", z = -1e-3 }])",
                2 * strain / 1e-3);
}

TEST(Buckling, APullOrTooGreatAPreloadHasNoFactor) {
  const auto failure = [](const std::string& keys) {
    return error_of([&] {
      solve_text(make_buckling_model, part(column_bar + column_foot + keys), column_geo);
    });
  };
  EXPECT_THAT(failure("loads = [{ on = 'c1', force = [0, 0, 1] }]"),
              testing::HasSubstr("Reversed"));
  EXPECT_THAT(
      failure(column_push +
              "preload = 'dead'\nload_cases.dead.loads = [{ on = 'c1', force = [0, 0, -70] }]"),
      testing::HasSubstr("the preload alone buckles"));
}

TEST(BucklingRanks, AColumnOfSolidsOrOfShells) {
  const double exact = pi * pi * 200e9 * 0.02 * 1e-6 / 12 / 4;
  const std::vector<piece::Exact> outputs{{"load_factor", "mode = 1", exact},
                                          {"load_factor", "mode = 2", 4 * exact}};
  const std::string push =
      "loads = [{ on = 'bx1', force = [-1, 0, 0] }]\nsupports = [{ on = 'bx0', fix = 'all' }]\n";
  piece::expect_exact(make_buckling_model, part(push, 200e9, 0),
                      piece::box("b", {0, 0, 0}, {1, 0.02, 0.01}, 10), outputs, {1e-3, 3e-4});
  piece::expect_exact(make_buckling_model, part(push + "shells = [{ thickness = 0.01 }]", 200e9, 0),
                      piece::plate("b", {0, 0, 0}, {1, 0, 0}, {0, 0.02, 0}, 10, 1), outputs,
                      {1e-3, 3e-4});
}

TEST(BucklingRanks, MultigridFindsTheSameFactorsUnderLoadsOfBothSigns) {
  const auto factors = [](const std::string& method) {
    return solve_text(make_buckling_model, part(clamped + fmt::format(R"(
      parameters = {{ a = 1, b = 0.1, c = 0.2 }}
      mesh_size = 0.07
      modes = 2
      loads = [{{ on = "x1", force = [1e5, 0, -1e6] }}]
      solver.method = "{}")",
                                                                      method)))
        .lists.at("load_factors");
  };
  EXPECT_THAT(factors("multigrid"), each_within(1e-5, factors("direct")));
}

TEST(Buckling, ASmallPressureOnAColumnsEndIsAnAxialLoad) {
  const double euler = pi * pi * 200e9 * 1e-4 / 12 / 4;
  piece::expect_exact(make_buckling_model,
                      part(fmt::format(R"(
    supports = [{{ on = "bx0", fix = "xyz" }}]
    loads = [{{ on = "bx1", force = [-2e-4, 0, 0] }}]
    preload = "dead"
    load_cases.dead.loads = [{{ on = "bx1", pressure = {} }}])",
                                       euler / 10),
                           200e9, 0),
                      piece::box("b", {0, 0, 0}, {1, 0.02, 0.01}, 10),
                      {{"load_factor", "mode = 1", 0.9 * euler}}, {1e-3, 3e-4});
}

TEST(Buckling, FlatCellsAcrossAColumnDoNotBuckleByThemselves) {
  const auto geometry = R"(
    Point(1) = {0, 0, 0}; l[] = Extrude {1, 0, 0} { Point{1}; Layers{{4, 10}, {4e-5, 1}}; };
    s[] = Extrude {0, 0.02, 0} { Curve{l[1]}; Layers{1}; Recombine; };
    Extrude {0, 0, 0.01} { Surface{s[1]}; Layers{1}; Recombine; })";
  piece::expect_exact(make_buckling_model,
                      part(R"(
    supports = [{ where = "x <= 0", fix = "xyz" }]
    loads = [{ where = "x >= 1", force = [-1, 0, 0] }])",
                           200e9, 0),
                      geometry,
                      {{"load_factor", "mode = 1", pi * pi * 200e9 * 0.02 * 1e-6 / 12 / 4}},
                      {1e-3, 3e-4});
}

// The first mesh gives the short bar one cell, which cannot buckle between its clamped ends.
TEST(Buckling, RefinementFindsAShortMemberThatBucklesFirst) {
  const std::string geometry = R"(
    Point(1) = {0, 0, 0}; Point(2) = {6, 0, 0}; Point(3) = {6.6, 0, 0}; Line(1) = {1, 2}; Line(2) = {2, 3};
    Physical Curve("tube") = {1}; Physical Curve("bar") = {2}; Physical Point("joint") = {2}; Physical Point("end") = {3};)";
  const std::string keys = R"(
    beams = [{ on = "tube", section = { type = "tube", diameter = 0.1, wall = 0.005 } },
             { on = "bar", section = { type = "rectangle", width = 0.05, height = 0.005 } }]
    supports = [{ where = "x <= 0", fix = "all" }, { on = ["joint", "end"], fix = "y z rx ry rz" }]
    loads = [{ on = "end", force = [-2e4, 0, 0] }]
    )";
  const double exact = 4 * pi * pi * 200e9 * 0.05 * 125e-9 / 12 / 0.36 / 2e4;
  EXPECT_TRUE(piece::expect_exact(make_buckling_model, part(keys), geometry,
                                  {{"load_factor", "mode = 1", exact}}, {0.02, 1e-3})
                  .errors[0]
                  .ok());
  const StudyFolder coarse(
      part(keys + "mesh_size = 0.7\n[outputs]\nf1 = { quantity = 'frequency', mode = 1 }"),
      geometry);
  EXPECT_FALSE(solve(*make_model(fem::make_modal_model, coarse.study), {.estimate_errors = true})
                   .errors[0]
                   .ok());
  const StudyFolder shaken(part(keys + R"(
    mesh_size = 0.7
    prestress = true
    initial_state = "equilibrium"
    duration = 0.01
    [outputs]
    u = { quantity = "displacement_x" })"),
                           geometry);
  EXPECT_FALSE(solve(*make_model(fem::make_dynamic_model, shaken.study), {.estimate_errors = true})
                   .errors[0]
                   .ok());
}

// A clamped strut of one cell's length and thickness buckles at a strain of 1.3e-5.
TEST(Buckling, FlatTetrahedraMayHideAWave) {
  const auto is_stable = [](double strain) {
    const StudyFolder files(part(fmt::format(R"(
      parameters = {{ a = 1, b = 1, c = 0.001, cells = 4, nx = 2, ny = 2, nz = 1 }}
      order = 1
      supports = [{{ on = "x0", fix = "x" }}, {{ on = ["y0", "y1"], fix = "y" }}, {{ on = ["z0", "z1"], fix = "z" }}]
      loads = [{{ on = "x1", pressure = {} }}])",
                                             200e9 * strain)));
    const fem::Structure structure(files.study, fem::Structure::Time::absent);
    const fem::Solid solid(structure, {}, MPI_COMM_SELF);
    return fem::local_compressions(solid, fem::equilibrium(solid, fem::coarse_space_of(solid)))
               .maxCoeff() < 1;
  };
  EXPECT_TRUE(is_stable(1e-6));
  EXPECT_FALSE(is_stable(1e-4));
}

// Without warping, this IPE 300 would twist at a quarter of Euler's load.
TEST(Buckling, AnOpenSectionThatTwistsIsUncertain) {
  const StudyFolder files(part(column_push + R"(
    beams = [{ on = "c", orientation = [1, 0, 0], section = { type = "i", width = 0.15, height = 0.3, flange = 0.0107, web = 0.0071 } }]
    supports = [{ on = "c0", fix = "xyz rz" }, { on = "c1", fix = "xy rz" }]
    [outputs]
    factor = { quantity = "load_factor", mode = 1 })"),
                          column_geo);
  EXPECT_FALSE(solve(*make_model(make_buckling_model, files.study), {.estimate_errors = true})
                   .errors[0]
                   .ok());
}

TEST(Buckling, APreloadWithoutStressAddsNoError) {
  const auto solved = expect_column(
      column_foot + column_push + "preload = 'warm'\nload_cases.warm.temperature = 50",
      euler_load / 4);
  EXPECT_TRUE(solved.errors[0].ok());
}

// Prandtl's load is 4.013 sqrt(E I G J) / L^2.
TEST(Buckling, ADeepCantileverTipsSideways) {
  const double torsion = 0.1 * 8e-9 / 3 * (1 - 0.63 * 0.02);
  const double exact = 4.0126 * std::sqrt(200e9 * 0.1 * 8e-9 / 12 * 200e9 / 2.6 * torsion) / 4;
  piece::expect_exact(make_buckling_model, part(R"(
    beams = [{ on = "c", section = { type = "rectangle", width = 0.002, height = 0.1 } }]
    supports = [{ on = "c0", fix = "all" }]
    loads = [{ on = "c1", force = [0, 0, -1] }])"),
                      piece::line("c", {0, 0, 0}, {2, 0, 0}, 16),
                      {{"load_factor", "mode = 1", exact}}, {2e-3, 1e-3});
}

// A long tube ovalises at 3 D / R^3 under a fluid, and at 4 D / R^3 under forces that keep their
// direction.
TEST(BucklingRanks, APressureFollowsTheWallOfATube) {
  const double unit = 200e9 * 1e-6 / 12 / 0.91;
  for (const auto& [keys, factor] : {std::pair{"", 3}, {", follows = false", 4}})
    piece::expect_exact(make_buckling_model,
                        part(fmt::format(R"(
      shells = [{{ thickness = 0.01 }}]
      supports = [{{ where = "z <= 0", fix = "z rx ry" }}, {{ where = "z >= 0.1", fix = "z rx ry" }},
                  {{ where = "x <= 0", fix = "x ry rz" }}, {{ where = "y <= 0", fix = "y rx rz" }}]
      loads = [{{ on = "wall", pressure = 1{} }}])",
                                         keys)),
                        R"(
      Point(1) = {1, 0, 0}; l[] = Extrude {0, 0, 0.1} { Point{1}; Layers{1}; };
      Extrude {{0, 0, 1}, {0, 0, 0}, Pi / 2} { Curve{l[1]}; Layers{12}; Recombine; }
      Physical Surface("wall") = Surface{:};)",
                        {{"load_factor", "mode = 1", factor * unit}}, {2e-3, 3e-4});
}

}  // namespace
}  // namespace fieldcast::test
