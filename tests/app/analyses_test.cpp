#include <numbers>

#include "tests/app/program.hpp"

namespace fieldcast::test {
namespace {

class AnalysesCommands : public ProgramTest {};

// The pinned strut has an area of 1e-4, and so yields at 25 kN.
TEST_F(AnalysesCommands, OneArtifactHoldsAllAndDoubtsAnAnswerPastYield) {
  scratch.write("strut.geo", R"(
    Point(1) = {0, 0, 0}; l[] = Extrude {1, 0, 0} { Point{1}; Layers{8}; }; Physical Curve("strut") = {l[1]};
  )");
  scratch.write("strut.toml", R"(
    design.points = 12
    inputs.pull.range = [1e4, 3e4]
    [model]
    type = "analyses"
    geometry = "strut.geo"
    materials = [{ youngs_modulus = 200e9, poisson_ratio = 0.3, density = 8000, yield_strength = 250e6 }]
    beams = [{ on = "strut", section = { type = "rectangle", width = 0.01, height = 0.01 } }]
    supports = [{ where = "x <= 0", fix = "xyz rx" }, { where = "x >= 1", fix = "yz" }]
    load_cases.pull.loads = [{ where = "x >= 1", force = ["pull", 0, 0] }]
    analyses.strength = { type = "static", combination = "pull" }
    analyses.reversed = { type = "buckling", combination = { pull = -0.1 } }
    [outputs]
    stretch = { quantity = "displacement_x" }
    factor = { quantity = "load_factor", mode = 1 })");
  EXPECT_EQ(json_of("solve strut.toml --set pull=2.4e4")["status"], "ok");
  EXPECT_THAT(json_of("solve strut.toml --set pull=2.6e4")["reason"], HasSubstr("yield strength"));

  json_of("run strut.toml");
  const auto answer = json_of("predict strut --set pull=2e4");
  EXPECT_EQ(answer["status"], "ok");
  EXPECT_NEAR(answer["outputs"]["stretch"]["mean"].get<double>(), 1e-3, 1e-6);
  EXPECT_NEAR(answer["outputs"]["factor"]["mean"].get<double>(), std::pow(std::numbers::pi, 2) / 12,
              2e-3);
  EXPECT_EQ(json_of("predict strut --set pull=2.6e4")["status"], "uncertain");
}

// A cantilever whose inner half has half the modulus deflects by 15 / 8 times as much.
TEST_F(AnalysesCommands, AComponentLibraryOfBeamsPassesItsAudit) {
  scratch.write("bar.geo", R"(
    Point(1) = {0, 0, 0}; a[] = Extrude {1, 0, 0} { Point{1}; Layers{6}; }; b[] = Extrude {1, 0, 0} { Point{a[0]}; Layers{6}; };
    Physical Curve("inner") = {a[1]}; Physical Curve("outer") = {b[1]};
  )");
  scratch.write("bar.toml", R"(
    [model]
    type = "static"
    geometry = "bar.geo"
    materials = [{ youngs_modulus = 200e9, poisson_ratio = 0.3, density = 8000 }]
    beams = [{ on = ["inner", "outer"], section = { type = "rectangle", width = 0.02, height = 0.01 } }]
    supports = [{ where = "x <= 0", fix = "all" }]
    loads = [{ where = "x >= 2", force = [0, 0, 1] }]
    [outputs]
    tip = { quantity = "displacement_z", at = [2, 0, 0] }
    [reduced]
    type = "components"
    components.inner = { region = "inner", variants.weak.youngs_modulus = 100e9 }
    components.outer = { region = "outer", variants.weak.youngs_modulus = 100e9 })");
  json_of("run bar.toml");
  const auto answer = json_of("predict bar --set inner=1 --set outer=0");
  EXPECT_EQ(answer["status"], "ok");
  EXPECT_NEAR(answer["outputs"]["tip"]["mean"].get<double>(), 8e-3 * 15 / 8, 1e-5);
}

}  // namespace
}  // namespace fieldcast::test
