// Designs, other solvers and exports, through the real programs.

#include <cmath>
#include <numbers>

#include "core/table.hpp"
#include "tests/app/program.hpp"

namespace fieldcast::test {
namespace {

class DesignsTest : public ProgramTest {
 protected:
  void write_study(const std::string& output, const std::string& design,
                   const std::string& inputs = "a.range = [0, 1]\nb.range = [0, 1]") {
    scratch.write("s.toml",
                  fmt::format("model.type = 'formula'\n[inputs]\n{}\n[outputs.y]\n{}\n[design]\n{}",
                              inputs, output, design));
  }
  Json run(const std::string& options = "") { return json_of("run s.toml --ranks 1 " + options); }
  Json predict(const std::string& settings) {
    return json_of("predict s " + settings)["outputs"]["y"];
  }
  std::ptrdiff_t runs() { return lines_in("s.run/journal") - 1; }

  std::vector<double> values_in(const std::string& file, const std::string& name) {
    TableReader table(scratch.path() / file);
    std::vector<double> values;
    while (table.next()) values.push_back(table.number(table.column(name)));
    return values;
  }

  /// A slab in plain tension, and so with a displacement of strain * x.
  void write_slab(const std::string& rest) {
    scratch.write("slab.geo", "SetFactory(\"OpenCASCADE\");\nBox(1) = {0, 0, 0, 1, 0.5, 0.5};\n");
    scratch.write("s.toml", rest + R"(
inputs.strain.range = [50, 100]
outputs.y = { quantity = "displacement_x", at = [0.25, 0.2, 0.2] }
[model]
type = "static"
geometry = "slab.geo"
mesh_size = 0.2
materials = [{ youngs_modulus = 1e6, poisson_ratio = 0, density = 1 }]
supports = [{ where = "x < 1e-6", fix = "xyz" }]
loads = [{ where = "x > 0.999999", pressure = "-1e6 * strain" }]
)");
  }
};

TEST_F(DesignsTest, MorePointsOrAWiderRangeExtendAFinishedCampaign) {
  write_study("formula = 'sin(a) + b'", "points = 12");
  run();
  const auto first = text_of("s.run/results.csv");
  write_study("formula = 'sin(a) + b'", "points = 20");
  EXPECT_EQ(run()["points"]["ok"], 20);
  EXPECT_EQ(runs(), 20);
  EXPECT_THAT(text_of("s.run/results.csv"), testing::StartsWith(first));

  EXPECT_EQ(run("--range a=0:2")["points"]["ok"], 30);
  EXPECT_EQ(runs(), 30);
  const auto a = values_in("s.run/results.csv", "a");
  EXPECT_THAT(std::vector(a.begin() + 20, a.end()), testing::Each(testing::Gt(1)));
  EXPECT_NEAR(predict("--set a=1.8 --set b=0.5")["mean"], std::sin(1.8) + 0.5, 1e-3);
  EXPECT_EQ(run("--range a=0:2")["new"], false);
}

TEST_F(DesignsTest, WholeNumbersAndConstraintsBoundTheValidityDomain) {
  write_study("formula = 'n * b'", "points = 20\nconstraints = ['n * b <= 4']",
              "n = { range = [1, 6], integer = true }\nb.range = [0, 1]");
  EXPECT_EQ(run()["points"]["ok"], 20);
  EXPECT_NEAR(predict("--set n=4 --set b=1")["mean"], 4, 0.01);
  for (const auto& [settings, reason] : {std::pair{"n=5 --set b=0.81", "n * b <= 4"},
                                         std::pair{"n=2.5 --set b=0.5", "not a whole number"}}) {
    const auto outcome = fieldcast(fmt::format("predict s --json --set {}", settings));
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.output, HasSubstr(reason));
  }
}

TEST_F(DesignsTest, AnAdaptiveDesignSaysWhyItStoppedAndIsTheSameOnAnyRanks) {
  const std::string formula = "formula = 'sin(4 * a) * cos(3 * b * a)'";
  write_study(formula, "type = 'adaptive'\npoints = 23\ninitial = 15\ntarget = 1e-9");
  EXPECT_EQ(run()["stopped_by"], "points");
  EXPECT_EQ(json_of("run s.toml --ranks 2 --dir two")["new"], false);
  EXPECT_EQ(text_of("s.run/results.csv"), text_of("two/results.csv"));

  write_study(formula, "type = 'adaptive'\npoints = 200\ncore_hours = 1e-12");
  EXPECT_EQ(run()["stopped_by"], "core_hours");
  EXPECT_EQ(runs(), 23);

  write_study(formula, "type = 'adaptive'\npoints = 200\ntarget = 0.01");
  const auto done = run();
  EXPECT_EQ(done["stopped_by"], "target");
  EXPECT_LE(done["accuracy"]["y"]["relative_rmse"], 0.01);
  EXPECT_EQ(done["points"]["ok"], runs());
  EXPECT_LT(runs(), 80);
}

TEST_F(DesignsTest, AnAdaptiveDesignKeepsAwayFromFailures) {
  write_study("formula = 'sin(5 * b) * sqrt(0.6 - a)'",
              "type = 'adaptive'\npoints = 40\ninitial = 15");
  // Six of the first 15 points fail, and a hypercube would lose ten of the next 25.
  EXPECT_LE(run()["points"]["failed"], 6 + 5);
}

TEST_F(DesignsTest, ReplicationsShareTheirSeedsAndTheirErrorIsNotAveragedAway) {
  write_study("formula = '3 * a + b'\nnoise = 0.5", "points = 12\nreplications = 25");
  EXPECT_EQ(run()["points"]["ok"], 12);
  EXPECT_EQ(runs(), 12 * 25);
  const auto low = predict("--set a=0.2 --set b=0.5");
  const auto high = predict("--set a=0.8 --set b=0.5");
  EXPECT_NEAR(high["mean"].get<double>() - low["mean"].get<double>(), 1.8, 0.02);
  EXPECT_NEAR(low["sd"], 0.5 / std::sqrt(25), 0.04);

  scratch.write("runs.csv", fieldcast("dataset s.run").output);
  const auto seeds = values_in("runs.csv", "seed");
  ASSERT_EQ(seeds.size(), 12 * 25);
  EXPECT_NE(seeds[0], seeds[1]);
  EXPECT_TRUE(std::equal(seeds.begin() + 25, seeds.end(), seeds.begin()));
}

TEST_F(DesignsTest, CheapRunsTakeTheirShareOfTheBudget) {
  write_slab("design = { points = 10, cheap = { mesh_level = -2, share = 0.4 } }");
  EXPECT_EQ(run()["points"]["ok"], 6);
  const auto manifest = json_of("inspect s");
  EXPECT_GT(manifest["fit"]["cheap_runs"], 8);
  EXPECT_EQ(manifest["provenance"]["cheap"]["mesh_level"], -2);
  EXPECT_NEAR(predict("--set strain=80")["mean"], 20, 1e-3);
}

TEST_F(DesignsTest, AFieldRunThatOutlastsItsTimeoutFails) {
  write_slab("design.points = 3\ncampaign.retries = 0");
  // The mesh is fine enough to outlast the pause between two looks at the clock.
  scratch.write("s.toml", replaced(text_of("s.toml"), "mesh_size = 0.2",
                                   "mesh_size = 0.04\ntimeout = 0.001"));
  EXPECT_THAT(fieldcast("run s.toml --ranks 3").errors,
              HasSubstr("A point failed: the run went past its timeout"));
}

TEST_F(DesignsTest, RanksInGroupsKeepFieldsThatExportAsCsvAndHdf5) {
  write_slab("design.points = 4\ncampaign.keep_fields = true");
  json_of("run s.toml --ranks 2 --ranks-per-point 2");
  ASSERT_EQ(fieldcast("dataset s.run --fields --to fields.csv").status, 0);
  const auto strain = values_in("s.run/results.csv", "strain");
  const auto point = values_in("fields.csv", "point");
  const auto x = values_in("fields.csv", "position_x");
  const auto displacement = values_in("fields.csv", "displacement_x");
  ASSERT_GT(x.size(), 400);
  for (std::size_t i = 0; i < x.size(); ++i)
    ASSERT_NEAR(displacement[i], strain.at(static_cast<std::size_t>(point[i]) - 1) * x[i], 1e-4);

  ASSERT_EQ(fieldcast("dataset s.run --to data.h5").status, 0);
  Child reader({{"/usr/bin/python3", "-c", R"(import h5py
with h5py.File("data.h5") as f:
    strain, x = f["inputs/strain"][:], f["fields/position"][:, :, 0]
    assert abs(f["fields/displacement"][:, :, 0] - strain[:, None] * x).max() < 1e-4
    assert abs(f["outputs/y"][:] - strain / 4).max() < 1e-4 and list(f["runs/point"]) == [1, 2, 3, 4]
)"},
                {},
                scratch.path(),
                -1,
                2,
                2});
  EXPECT_TRUE(reader.wait(300).value_or(ExitStatus{1}).ok());
  EXPECT_EQ(fieldcast("dataset nowhere --to data.h5").status, 2);
}

TEST_F(DesignsTest, ACommandMayBeAnMpiProgramUnderAnyLauncher) {
  scratch.write("launch", "echo with \"$@\" > launched; exec mpiexec \"$@\"");
  scratch.write("s.toml", R"(inputs.a.range = [0, 1]
outputs.y = {}
design.points = 3
[model]
type = "command"
command = ["sh", "-c", '''echo "{\"y\": $(mpiexec -n $FIELDCAST_RANKS echo | wc -l)}" > outputs.json'''])");
  json_of("run s.toml --ranks 2 --ranks-per-point 3 --launcher 'sh launch'");
  EXPECT_THAT(values_in("s.run/results.csv", "y"), testing::ElementsAre(3, 3, 3));
  EXPECT_THAT(text_of("launched"), testing::StartsWith("with -n 2 "));
}

TEST_F(DesignsTest, TheCalculixExampleMatchesBeamTheory) {
  if (!Child({{"sh", "-c", "command -v ccx"}, current_environment()}).wait(60)->ok())
    GTEST_SKIP() << "It needs CalculiX, which Debian 13 lacks.";
  const auto outputs = json_of(
      "solve \"$EXAMPLES\"/calculix/cantilever.toml --set E=2e11 --set length=1.5 "
      "--set depth=0.03")["outputs"];
  const double stiffness = 2e11 * 0.08 * std::pow(0.03, 3) / 12;
  const double f1 =
      3.516 / (2 * std::numbers::pi * 1.5 * 1.5) * std::sqrt(stiffness / (7850 * 0.08 * 0.03));
  const double sag = 100 * std::pow(1.5, 3) / (3 * stiffness);
  EXPECT_NEAR(outputs["f1"], f1, 0.005 * f1);
  EXPECT_NEAR(outputs["sag"], sag, 0.005 * sag);
}

}  // namespace
}  // namespace fieldcast::test
