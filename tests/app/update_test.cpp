#include <cmath>
#include <numbers>

#include "tests/app/program.hpp"

namespace fieldcast::test {
namespace {

using Update = ProgramTest;

/// A free bar with no lateral contraction, whose modes along it are those of a rod. Its sides
/// slide.
const std::string rod_geo = R"(
  DefineConstant[length = 2, refinement = 1];
  Point(1) = {0, 0, 0};
  l[] = Extrude {0, 0.1, 0} { Point{1}; Layers{1}; };
  s[] = Extrude {0, 0, 0.1} { Curve{l[1]}; Layers{1}; Recombine; };
  Extrude {length, 0, 0} { Surface{s[1]}; Layers{Round(24 * refinement)}; Recombine; }
)";

const std::string rod_study = R"(
  name = "rod"
  inputs.E = { range = [150e9, 250e9], unit = "Pa" }
  outputs.f1 = { quantity = "frequency", mode = 1 }
  design.points = 6
  [model]
  type = "modal"
  geometry = "rod.geo"
  materials = [{ youngs_modulus = "E", poisson_ratio = 0, density = 8000 }]
  supports = [{ where = "y > -1", fix = "yz" }]
)";

/// The first three modes of a free rod, with their shapes at three sensors if it has any.
std::string rod_modes(double modulus, double length = 2, double sensor_unit = 0) {
  std::string table = sensor_unit > 0 ? "frequency,x,y,z,direction,value\n" : "frequency\n";
  for (const int n : {1, 2, 3}) {
    const double frequency = n * std::sqrt(modulus / 8000) / (2 * length);
    if (sensor_unit == 0) table += fmt::format("{}\n", frequency);
    for (const double x : {0.03, 0.71, 1.37})
      if (sensor_unit > 0)
        table += fmt::format("{},{},0.1,0.04,x,{}\n", frequency, x / sensor_unit,
                             std::cos(n * std::numbers::pi * x / length));
  }
  return table;
}

double parameter_of(const Json& result, const char* name, const char* key = "value") {
  return result["parameters"][name][key];
}

TEST_F(Update, MakesVersionsThatSurrogatesAreRebuiltOn) {
  scratch.write("rod.geo", rod_geo);
  scratch.write("rod.toml", rod_study);
  scratch.write("spring.csv", rod_modes(210e9));
  scratch.write("autumn.csv", rod_modes(180e9));
  json_of("run rod.toml --ranks 1 --range E=140e9:260e9");
  EXPECT_FALSE(json_of("update rod.toml --measured spring.csv --trial").contains("version"));
  EXPECT_EQ(json_of("inspect rod")["stale"], false);

  const auto first = json_of("update rod.toml --measured spring.csv");
  EXPECT_NEAR(parameter_of(first, "E"), 210e9, 2e7);
  EXPECT_NEAR(parameter_of(first, "E", "sd"), 210e9 * 0.01 / std::sqrt(3), 1e8);
  EXPECT_TRUE(first["pairs"][0]["mac"].is_null());
  EXPECT_EQ(lines_in("rod.update/samples.csv"), 4001);
  EXPECT_EQ(fieldcast("inspect rod.model --samples").output, text_of("rod.update/samples.csv"));
  EXPECT_EQ(json_of("update rod.toml --measured spring.csv")["new"], false);

  // The surrogate answers for any E, but a run that gives none would take the old one.
  EXPECT_THAT(fieldcast("predict rod --set E=2e11").errors, testing::Not(HasSubstr("stale")));
  EXPECT_THAT(fieldcast("simulate rod --set E=2e11 --horizon 0").errors,
              testing::Not(HasSubstr("stale")));
  const auto warning = fieldcast("simulate rod --horizon 0").errors;
  ASSERT_THAT(warning, HasSubstr("stale"));
  const auto rebuild = warning.substr(warning.find("fieldcast run"));
  EXPECT_EQ(json_of(replaced(rebuild.substr(0, rebuild.find('\n')), "fieldcast ", "") +
                    " --ranks 1")["version"],
            2);
  const auto rebuilt = json_of("inspect rod");
  EXPECT_EQ(rebuilt["stale"], false);
  EXPECT_EQ(rebuilt["inputs"][0]["nominal"], parameter_of(first, "E"));
  EXPECT_EQ(rebuilt["inputs"][0]["range"][0], 140e9);
  EXPECT_EQ(json_of("inspect rod@1")["stale"], false);

  const auto second = fieldcast("update rod.toml --measured autumn.csv --json");
  EXPECT_EQ(second.json()["parent"], "rod.model@1");
  EXPECT_EQ(parameter_of(second.json(), "E", "before"), parameter_of(first, "E"));
  EXPECT_THAT(text_of("rod.update/report.html"),
              AllOf(HasSubstr("spring.csv"), HasSubstr("autumn.csv")));
  EXPECT_NEAR(json_of("solve rod.toml --model rod.model@1")["outputs"]["f1"],
              first["pairs"][0]["model"], 1e-3);
}

TEST_F(Update, LeavesStaleWhatHoldsAnUpdatedValueOrDoesNotReachIt) {
  scratch.write("s.toml", R"(name = "s"
    inputs = { a.range = [0, 4], k.range = [1, 5] }
    model.type = "formula"
    outputs.y.formula = "k * a"
    design.points = 12
    update = { parameters = ["k"], hold = true, samples = 100 })");
  scratch.write("first.csv", "a,y,sd\n1,2,0.01\n");
  scratch.write("second.csv", "a,y,sd\n1,4,0.01\n");
  json_of("run s.toml --ranks 1");
  json_of("run s.toml --ranks 1 --range k=1:3");
  json_of("update s.toml --measured first.csv --ranks 1");
  json_of("run s.toml --ranks 1");
  for (const std::string version : {"1", "2", "3"})
    EXPECT_EQ(json_of("inspect s@" + version)["stale"], false) << version;

  EXPECT_THAT(fieldcast("update s.toml --measured second.csv --ranks 1").errors,
              HasSubstr("s@3 is stale"));
  EXPECT_EQ(json_of("inspect s@1")["stale"], false);
  EXPECT_EQ(json_of("inspect s@2")["stale"], true);
  EXPECT_THAT(fieldcast("predict s --set a=1").errors, HasSubstr("stale"));
  const std::string rebuild = json_of("inspect s")["staleness"]["rebuild"];
  json_of(replaced(rebuild, "fieldcast ", "") + " --ranks 1");
  EXPECT_EQ(json_of("inspect s")["stale"], false);
}

TEST_F(Update, StillRunsFromAVersionOfTheFirstFormat) {
  scratch.write("rod.geo", rod_geo);
  scratch.write("rod.toml", rod_study);
  const auto stored = source_path("tests/app/rod-model-v1.fcast").string();
  EXPECT_NEAR(json_of("solve rod.toml --model " + stored)["outputs"]["f1"], 1200, 0.05);
  EXPECT_EQ(fieldcast("inspect --samples " + stored).status, 0);
  EXPECT_EQ(lines_in("stdout"), 101);
}

TEST_F(Update, FindsALengthAndADampingRatioOnSeveralRanks) {
  scratch.write("rod.geo", rod_geo);
  scratch.write("rod.toml", replaced(rod_study, "[model]", R"(
    inputs.length.range = [1.8, 2.4]
    inputs.loss.range = [1e-7, 1e-5]
    update.parameters = ["length", "loss"]
    [model]
    parameters.length = "length"
    damping.stiffness = "loss")"));
  // Damping in proportion to stiffness has the ratio pi f times its coefficient.
  scratch.write("modes.csv", fmt::format("frequency,damping (%)\n1250,{}\n2500,{}\n",
                                         0.25 * std::numbers::pi, 0.5 * std::numbers::pi));
  const auto result = json_of("update rod.toml --measured modes.csv --ranks 2");
  EXPECT_NEAR(parameter_of(result, "length"), 2, 1e-4);
  EXPECT_NEAR(parameter_of(result, "loss"), 2e-6, 5e-9);
  // Each shape costs a solve, so its slope is a one-sided difference over a hundredth of its range.
  // Over those 6 mm the slope of 1 / length falls by 0.6%, and the difference by up to half of
  // that.
  EXPECT_NEAR(result["pairs"][1]["sensitivities"]["length"], -1250, 4);
}

TEST_F(Update, ReadsShapesBetweenNodesAndNamesAWrongUnit) {
  scratch.write("rod.geo", rod_geo);
  scratch.write("rod.toml", rod_study);
  scratch.write("modes.csv", rod_modes(190e9, 2, 1));
  const auto result = json_of("update rod.toml --measured modes.csv");
  for (const auto& pair : result["pairs"]) EXPECT_GT(pair["mac"], 0.99999);

  scratch.write("modes.csv", rod_modes(190e9, 2, 0.01));
  const auto refused = fieldcast("update rod.toml --measured modes.csv");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors,
              AllOf(HasSubstr("outside the body"), HasSubstr("length_unit = \"cm\"")));
}

TEST_F(Update, CalibratesAHeatModelAndHoldsTheResultInItsCampaign) {
  scratch.write("rod.geo", rod_geo);
  scratch.write("wall.toml", R"(
    inputs = { k.range = [10, 100], flux.range = [100, 1000] }
    outputs.hot = { quantity = "temperature", at = [2, 0, 0] }
    design.points = 6
    update.hold = true
    [model]
    type = "heat"
    geometry = "rod.geo"
    materials = [{ conductivity = "k" }]
    boundaries = [{ where = "x < 1e-6", temperature = 20 }, { where = "x > 1.999", flux = "flux" }]
  )");
  scratch.write("readings.csv", "flux,hot,hot_sd\n200,30,0.1\n800,60,0.1\n");
  const auto result = json_of("update wall.toml --measured readings.csv --ranks 1");
  EXPECT_NEAR(parameter_of(result, "k"), 40, 0.005);
  EXPECT_NEAR(parameter_of(result, "k", "sd"), 0.1 / std::hypot(0.25, 1), 0.006);
  json_of("run wall.toml --ranks 1");
  EXPECT_NEAR(json_of("predict wall --set flux=500")["outputs"]["hot"]["mean"], 45, 0.01);
}

TEST_F(Update, MatchesTheMeasuredUFrame) {
  const auto result =
      json_of("update $EXAMPLES/u-frame/u-frame.toml --measured $EXAMPLES/u-frame/modes.csv");
  ASSERT_EQ(result["pairs"].size(), 13U);
  EXPECT_GT(result["fit"]["mean_error_before"], 0.07);
  EXPECT_LT(result["fit"]["mean_error"], 0.01);
  for (const auto& pair : result["pairs"]) EXPECT_GT(pair["mac"], 0.9);
  EXPECT_THAT(text_of("u-frame.update/report.html"), HasSubstr("MAC matrix"));
}

}  // namespace
}  // namespace fieldcast::test
