#include <cmath>
#include <numbers>

#include "core/table.hpp"
#include "tests/app/program.hpp"

namespace fieldcast::test::member_commands {
namespace {

using std::numbers::pi;

/// A steel strip of 1 by 0.05 m with hinged ends, as a shell or as a beam. Its depth is an input.
class MemberCommands : public ProgramTest, public testing::WithParamInterface<bool> {
 protected:
  void write_study(const std::string& type, const std::string& rest) {
    const bool shell = GetParam();
    scratch.write("strip.geo", std::string(R"(
      Point(1) = {0, 0, 0};
      l[] = Extrude {1, 0, 0} { Point{1}; Layers{8}; };
    )") + (shell ? "s[] = Extrude {0, 0.05, 0} { Curve{l[1]}; Layers{1}; Recombine; };\nPhysical "
                   "Surface(\"strip\") = {s[1]};\n"
                 : "Physical Curve(\"strip\") = {l[1]};\n"));
    scratch.write("strip.toml",
                  fmt::format(R"(
      inputs.depth.range = [0.003, 0.004]
      [model]
      type = "{}"
      geometry = "strip.geo"
      materials = [{{ youngs_modulus = 200e9, poisson_ratio = 0, density = 8000 }}]
      supports = [{{ where = "x <= 0 || x >= 1", fix = "x y z rx rz" }}]
      {}
      {})",
                              type,
                              shell ? "shells = [{ on = 'strip', thickness = 'depth' }]"
                                    : "beams = [{ on = 'strip', section = { type = 'rectangle', "
                                      "width = 0.05, height = 'depth' } }]",
                              rest));
  }

  static double frequency(int mode, double depth) {
    return mode * mode * pi / 2 * depth * std::sqrt(200e9 / 12 / 8000);
  }
};

const std::string first_frequency = "[outputs]\nf1 = { quantity = 'frequency', mode = 1 }\n";

TEST_P(MemberCommands, AFieldSurrogateGivesDeflectionsAndRotations) {
  write_study("static", R"(
    gravity = [0, 0, -10]
    [outputs]
    sag = { quantity = "displacement_z", at = [0.5, 0, 0] }
    [reduced]
    type = "field"
    fields = ["displacement", "rotation"]
    [design]
    points = 8)");
  json_of("run strip.toml --ranks 1");
  json_of("field strip --set depth=0.0033 --to a.csv");
  const double scale = 8e4 / (2 * 200e9 * 0.0033 * 0.0033);  // q / (24 E I)
  TableReader table(scratch.path() / "a.csv");
  const auto value = [&](const char* name) { return table.number(table.column(name)); };
  int nodes = 0;
  for (; table.next(); ++nodes) {
    const double x = value("x");
    EXPECT_NEAR(value("displacement_3") / scale, -x * (1 - 2 * x * x + x * x * x), 1e-3);
    EXPECT_NEAR(value("rotation_2") / scale, 1 - 6 * x * x + 4 * x * x * x, 3e-3);
  }
  EXPECT_EQ(nodes, GetParam() ? 51 : 17);
}

TEST_P(MemberCommands, MeasuredModesGiveTheDepth) {
  write_study("modal", first_frequency + R"(
    [update.sensors]
    a = { at = [0.2, 0, 0], direction = "z" }
    b = { at = [0.55, 0, 0], direction = "z" }
    c = { at = [0.9, 0, 0], direction = "z" })");
  std::string table = "frequency,a,b,c\n";
  for (const int n : {1, 2})
    table += fmt::format("{},{},{},{}\n", frequency(n, 0.0033), std::sin(0.2 * n * pi),
                         std::sin(0.55 * n * pi), std::sin(0.9 * n * pi));
  scratch.write("modes.csv", table);
  const auto result = json_of("update strip.toml --measured modes.csv --trial --samples 400");
  EXPECT_NEAR(result["parameters"]["depth"]["value"], 0.0033, 3e-6);
  EXPECT_GT(result["pairs"][1]["mac"], 0.999);
}

TEST_P(MemberCommands, RefinementConvergesToTheExactFrequency) {
  write_study("modal", first_frequency);
  const auto result = json_of("converge strip.toml --max-level 2");
  EXPECT_EQ(result["converged"], true);
  // Shear and rotary inertia lower it by this share.
  const double timoshenko = std::pow(pi * 0.0035, 2) / 24 * (1 + 2.4);
  EXPECT_NEAR(result["outputs"]["f1"]["value"], frequency(1, 0.0035) * (1 - timoshenko),
              result["outputs"]["f1"]["error"]);
}

TEST_P(MemberCommands, TheMeshOfAStudyIsListed) {
  write_study("modal", first_frequency);
  const auto mesh = json_of("mesh strip.toml");
  EXPECT_EQ(mesh["cells"], 8);
  EXPECT_EQ(mesh["nodes"], GetParam() ? 51 : 17);
}

INSTANTIATE_TEST_SUITE_P(, MemberCommands, testing::Bool(),
                         [](const auto& info) { return info.param ? "Shell" : "Beam"; });

using MemberErrors = ProgramTest;

TEST_F(MemberErrors, TheBandOfAnArchsReactionCoversTheLoadThatItsCellsMiss) {
  scratch.write(
      "arch.geo",
      "Point(1) = {1, 0, 0}; Point(2) = {0, 0, 0}; Point(3) = {0, 1, 0};\n"
      "Circle(1) = {1, 2, 3}; Transfinite Curve{1} = 5; Physical Curve(\"arch\") = {1};\n");
  scratch.write("arch.toml", R"(
    outputs.lift.quantity = "reaction_z"
    [model]
    type = "static"
    geometry = "arch.geo"
    materials = [{ youngs_modulus = 200e9, poisson_ratio = 0.3 }]
    beams = [{ on = "arch", section = { type = "circle", diameter = 0.05 } }]
    supports = [{ where = "y <= 0", fix = "all" }]
    loads = [{ on = "arch", force_per_length = [0, 0, -100] }])");
  const auto solved = json_of("solve arch.toml");
  EXPECT_NEAR(solved["outputs"]["lift"], 50 * pi, solved["errors"]["lift"]);
  EXPECT_EQ(solved["status"], "ok");
}

TEST_F(MemberErrors, RoundingDoesNotShowInAVeryThinShell) {
  scratch.write("strip.geo", R"(
    Point(1) = {0, 0, 0};
    l[] = Extrude {0, 0.3, 0.2} { Point{1}; Layers{6}; };
    Extrude {1, 0, 0} { Curve{l[1]}; Layers{20}; Recombine; }
  )");
  scratch.write("strip.toml", R"(
    inputs.E.range = [1e11, 3e11]
    outputs.sag.quantity = "displacement"
    [model]
    type = "static"
    geometry = "strip.geo"
    materials = [{ youngs_modulus = "E", poisson_ratio = 0 }]
    shells = [{ thickness = 1e-4 }]
    supports = [{ where = "x <= 0", fix = "all" }]
    loads = [{ where = "x >= 0", pressure = 1e-3 }])");
  const auto product = [&](double modulus) {
    return modulus * json_of(fmt::format("solve strip.toml --set E={}", modulus))["outputs"]["sag"]
                         .get<double>();
  };
  EXPECT_NEAR(product(1.3e11) / 1.5e9, 1, 1e-3);
  EXPECT_NEAR(product(1.3e11) / product(2.9e11), 1, 1e-8);
}

}  // namespace
}  // namespace fieldcast::test::member_commands
