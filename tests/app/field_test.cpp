// The real programs on real field models.

#include <cmath>
#include <csignal>

#include "core/table.hpp"
#include "tests/app/program.hpp"

namespace fieldcast::test {
namespace {

class FieldTest : public ProgramTest {
 protected:
  /// An example's text, with its geometry found from anywhere.
  std::string example(const std::string& name) {
    const auto file = source_path("examples") / name;
    return replaced(read_file(file), "geometry = \"",
                    "geometry = \"" + file.parent_path().string() + "/");
  }

  std::vector<double> column(const std::string& file, const std::string& name) {
    TableReader table(scratch.path() / file);
    std::vector<double> values;
    while (table.next()) values.push_back(table.number(table.column(name)));
    return values;
  }

  void expect_brackets(const std::string& study, const std::map<std::string, double>& exact) {
    auto result =
        json_of("converge \"$EXAMPLES\"/verification/" + study + ".toml --tolerance 0.002");
    EXPECT_EQ(result["converged"], true);
    for (const auto& [name, value] : exact)
      EXPECT_NEAR(result["outputs"][name]["value"], value, result["outputs"][name]["error"])
          << name;
  }
};

TEST_F(FieldTest, OneAndThreeWorkersAgreeOnTheTower) {
  scratch.write("s.toml",
                "design.points = 9\n" +
                    example("tower.toml").substr(0, example("tower.toml").find("[design]")));
  json_of("run s.toml --ranks 1 --dir one");
  EXPECT_EQ(json_of("run s.toml --ranks 3 --dir three")["new"], false);
  for (const auto* output : {"side_side_1", "fore_aft_2"}) {
    const auto expected = column("one/results.csv", output);
    ASSERT_EQ(expected.size(), 9);
    EXPECT_THAT(column("three/results.csv", output),
                testing::Pointwise(testing::DoubleNear(1e-6 * expected[0]), expected));
  }
}

TEST_F(FieldTest, SolveSharesARunAndKeepsLibrariesOffItsOutput) {
  const std::string solve = "solve \"$EXAMPLES\"/verification/fv52-hard.toml --mesh-level -1";
  const double alone = json_of(solve)["frequencies"][0];
  setenv("PETSC_OPTIONS", "-log_view", 1);
  const auto shared = fieldcast(solve + " --ranks 3 --vtu modes.vtu --json");
  unsetenv("PETSC_OPTIONS");
  EXPECT_NEAR(shared.json()["frequencies"][0], alone, 1e-6 * alone);
  EXPECT_THAT(shared.errors, HasSubstr("PETSc"));
  EXPECT_THAT(text_of("modes.vtu"), HasSubstr("VTKFile"));
}

TEST_F(FieldTest, AnErrorInOneRanksCellsEndsASharedRun) {
  scratch.write("s.toml", example("verification/t4.toml") +
                              "[[model.sources]]\npower_density = 'sqrt(1.5 - x - y)'");
  const auto outcome = fieldcast("solve s.toml --ranks 3");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("power_density"), HasSubstr("nan")));
  EXPECT_TRUE(eventually([&] { return processes_left() == 0; }));
}

TEST_F(FieldTest, AStoppedTransientResumesFromItsCheckpoint) {
  scratch.write("s.toml", replaced(example("verification/t3.toml"), "duration",
                                   "checkpoint_interval = 0.01\nduration"));
  const std::string solve = "solve s.toml --mesh-level 2 --time-level 3 --checkpoint state --json";
  start(solve);
  ASSERT_TRUE(eventually([&] { return exists(scratch.path() / "state"); }));
  signal(SIGTERM);
  EXPECT_EQ(finish().status, 75);

  const auto resumed = fieldcast(solve);
  EXPECT_THAT(resumed.errors, HasSubstr("Resumed"));
  EXPECT_NEAR(resumed.json()["outputs"]["temperature"], 36.6031, 0.005);
}

TEST_F(FieldTest, ConvergeBracketsT3) { expect_brackets("t3", {{"temperature", 36.6031}}); }
TEST_F(FieldTest, ConvergeBracketsT4) { expect_brackets("t4", {{"temperature", 18.25376}}); }

TEST_F(FieldTest, ConvergeBracketsTheManufacturedSolutions) {
  for (const std::string cells : {"hexahedra", "tetrahedra"})
    expect_brackets("heat-manufactured-" + cells,
                    {{"centre", 100 * std::exp(0.5) * std::sin(1) * std::cos(0.5)},
                     {"mean", 50 * std::expm1(1) * (1 - std::cos(2)) * std::sin(1)}});
}

TEST_F(FieldTest, ConvergeFlagsTheLineSupportOfFv52) {
  auto result = json_of("converge \"$EXAMPLES\"/verification/fv52.toml --max-unknowns 120000");
  EXPECT_EQ(result["converged"], false);
  EXPECT_THAT(result["outputs"]["f1"]["verdict"].get<std::string>(), HasSubstr("singularity"));
}

TEST_F(FieldTest, TheDiscretisationErrorTravelsIntoTheArtifact) {
  scratch.write(
      "s.toml",
      "inputs.k.range = [42, 62]\ndesign.points = 8\nconvergence.tolerance = 0.005\n" +
          replaced(example("verification/t4.toml"), "conductivity = 52", "conductivity = 'k'"));
  json_of("run s.toml --ranks 2");
  const double error = json_of("inspect t4")["outputs"][0]["discretisation_error"];
  EXPECT_LT(error, 0.005 * 18.25376);
  EXPECT_NEAR(json_of("predict t4 --set k=52")["outputs"]["temperature"]["mean"], 18.25376, error);
}

}  // namespace
}  // namespace fieldcast::test
