// The whole pipeline through the real programs and MPI, on a model that costs next to nothing.

#include <cmath>
#include <csignal>

#include "core/lease.hpp"
#include "tests/app/program.hpp"

namespace fieldcast::test {
namespace {

using testing::Not;

const std::string cheap_study = R"(name = "cheap"
inputs.a.range = [0, 1]
inputs.b = { range = [1, 100], scale = "log" }
outputs.y = { unit = "m" }

[model]
type = "command"
command = ["sh", "driver.sh"]

[design]
points = 24
)";

// y = sin(3a) + ln(b). While there is a file "hold", every call after the tenth gets stuck.
const std::string cheap_driver = R"sh(echo >> "$SCRATCH/calls"
if [ -e "$SCRATCH/hold" ] && [ "$(wc -l < "$SCRATCH/calls")" -gt 10 ]; then
  echo >> "$SCRATCH/stuck"
  sleep 600
fi
awk '/"a"/ { a = $2 + 0 } /"b"/ { b = $2 + 0 }
     END { if (a > 2) exit 1; printf "{\"y\": %.17g}", sin(3 * a) + log(b) }' inputs.json > outputs.json
)sh";

class RunTest : public ProgramTest {
 protected:
  void SetUp() override {
    scratch.write("s.toml", cheap_study);
    scratch.write("driver.sh", cheap_driver);
  }

  /// Interrupts a campaign with a point in every worker's hands, and checks how it resumes.
  void expect_clean_resumption(int workers, int number, int status) {
    const auto command = fmt::format("run s.toml --ranks {}", workers);
    const auto hold = scratch.write("hold", "");
    start(command);
    ASSERT_TRUE(eventually([&] { return lines_in("stuck") == workers; }));
    ASSERT_GT(processes_left(), 2 * workers);
    signal(number);
    EXPECT_EQ(finish().status, status);
    EXPECT_TRUE(eventually([&] { return processes_left() == 0; }));

    remove(hold);
    EXPECT_EQ(json_of(command)["points"]["ok"], 24);
    EXPECT_EQ(lines_in("calls"), 24 + workers);
    EXPECT_EQ(json_of("run s.toml --ranks 1 --dir unbroken")["new"], false);
    EXPECT_EQ(text_of("cheap.run/results.csv"), text_of("unbroken/results.csv"));
  }
};

TEST_F(RunTest, PublishesASurrogateThatPredictsAndKnowsItsOrigin) {
  const auto run = json_of("run s.toml");
  EXPECT_EQ(run["version"], 1);
  EXPECT_EQ(run["points"], Json({{"ok", 24}, {"failed", 0}}));
  EXPECT_THAT(read_file(run["results"].get<std::string>()),
              testing::StartsWith("point,a,b,y,status,reason\n1,"));
  EXPECT_EQ(processes_left(), 0);

  EXPECT_NEAR(json_of("predict cheap --set a=0.4 --set b=7")["outputs"]["y"]["mean"],
              std::sin(1.2) + std::log(7), 0.01);
  const auto provenance = json_of("inspect cheap@1")["provenance"];
  EXPECT_EQ(provenance["study_text"], cheap_study);
  EXPECT_THAT(provenance.dump(), Not(HasSubstr(scratch.path().string())));
  EXPECT_EQ(provenance["model_digest"], json_of("solve s.toml")["provenance"]["model_digest"]);
  EXPECT_GT(provenance["cost"]["core_seconds"], 0);
}

TEST_F(RunTest, LeavesAloneResultsThatAreNotItsOwn) {
  scratch.write("results.csv", "a,b,y\n0.5,2,1.7\n");
  EXPECT_THAT(fieldcast("run s.toml --dir .").errors, HasSubstr("would be overwritten"));
  EXPECT_EQ(text_of("results.csv"), "a,b,y\n0.5,2,1.7\n");
}

TEST_F(RunTest, ARunInANewFolderReportsTheStoredVersionThoughItsOwnFitDiffers) {
  scratch.write("driver.sh",
                replaced(replaced(cheap_driver, "awk ", R"sh(awk -v k="$(cat "$SCRATCH/k")" )sh"),
                         "sin(3 * a) + log(b)", "sin(3 * a + k * log(b)) + log(b)"));
  scratch.write("k", "0");
  json_of("run s.toml");
  scratch.write("k", "1");
  EXPECT_EQ(json_of("run s.toml --dir other")["new"], false);
  EXPECT_THAT(text_of("other/report.html"), testing::HasSubstr("cheap"));
}

TEST_F(RunTest, OneAndThreeWorkersGiveTheSameResultsAndSurrogate) {
  json_of("run s.toml --ranks 1 --dir one --store first");
  json_of("run s.toml --ranks 3 --dir three --store second");
  EXPECT_EQ(text_of("one/results.csv"), text_of("three/results.csv"));
  const std::string predict = "predict cheap --set a=0.123 --set b=45 --store ";
  EXPECT_EQ(json_of(predict + "first")["outputs"], json_of(predict + "second")["outputs"]);
}

TEST_F(RunTest, ResumesAfterKill9WithThreeWorkers) { expect_clean_resumption(3, SIGKILL, 137); }
TEST_F(RunTest, ResumesAfterKill9WithOneWorker) { expect_clean_resumption(1, SIGKILL, 137); }
TEST_F(RunTest, ResumesAfterCtrlC) { expect_clean_resumption(2, SIGINT, 75); }
TEST_F(RunTest, ResumesAfterSigterm) { expect_clean_resumption(1, SIGTERM, 75); }

TEST_F(RunTest, AnUnchangedStudyRunsAndPublishesNothingNew) {
  const auto first = json_of("run s.toml");
  scratch.write("s.toml", "# Only a comment is new.\n" + cheap_study);
  const auto second = json_of("run s.toml");
  EXPECT_EQ(second["artifact"], first["artifact"]);
  EXPECT_EQ(second["new"], false);
  EXPECT_EQ(lines_in("calls"), 24);
}

TEST_F(RunTest, AChangedDriverIsNeverMixedWithOldResults) {
  json_of("run s.toml");
  scratch.write("driver.sh", replaced(cheap_driver, "+ log", "- log"));
  EXPECT_EQ(json_of("run s.toml")["version"], 2);
  json_of("run s.toml --dir fresh");
  EXPECT_EQ(text_of("cheap.run/results.csv"), text_of("fresh/results.csv"));

  scratch.write("driver.sh", cheap_driver);
  EXPECT_EQ(json_of("run s.toml")["version"], 1);
  EXPECT_EQ(json_of("inspect cheap")["version"], 1);
  EXPECT_EQ(lines_in("calls"), 3 * 24);
}

TEST_F(RunTest, AWiderRangeKeepsTheReferencePointAndItsResults) {
  scratch.write("points.csv", fieldcast("design s.toml").output);
  const auto study = replaced(cheap_study, "points = 24", "type = 'table'\nfile = 'points.csv'");
  json_of("run s.toml");
  scratch.write("s.toml", replaced(study, "[0, 1]", "[0, 1.1]"));
  EXPECT_EQ(json_of("run s.toml")["version"], 2);
  EXPECT_EQ(lines_in("calls"), 24);
}

TEST_F(RunTest, RecordsFailedPointsAndRefusesTheirRegion) {
  scratch.write("driver.sh", replaced(cheap_driver, "a > 2", "a > 0.75"));
  EXPECT_EQ(json_of("run s.toml")["points"], Json({{"ok", 18}, {"failed", 6}}));
  EXPECT_THAT(text_of("cheap.run/results.csv"),
              HasSubstr(",,failed,the command exited with status 1."));
  EXPECT_EQ(fieldcast("predict cheap --set a=0.95 --set b=10").status, 3);
  EXPECT_EQ(lines_in("calls"), 24 + 6);
  json_of("run s.toml --retry-failed");
  EXPECT_EQ(lines_in("calls"), 24 + 6 + 2 * 6);
}

TEST_F(RunTest, FailsWithTheReasonIfEveryPointDoes) {
  scratch.write("driver.sh", "echo no licence; exit 1");
  const auto outcome = fieldcast("run s.toml");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("24 of 24 points failed"), HasSubstr("no licence")));
  EXPECT_EQ(outcome.output, "");
}

TEST_F(RunTest, ASurrogateThatFailsItsGateDoesNotBecomeCurrent) {
  scratch.write("s.toml", cheap_study + "[quality]\nmax_error = 1");
  EXPECT_EQ(json_of("run s.toml")["quality"]["passed"], true);

  scratch.write("s.toml", cheap_study + "[quality]\nmax_error = { y = 1e-14 }");
  for (int repeat = 0; repeat < 2; ++repeat) {
    const auto outcome = fieldcast("run s.toml --json");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.json()["version"], 2);
    EXPECT_THAT(outcome.errors, HasSubstr("y: max_error is"));
    EXPECT_EQ(json_of("inspect cheap")["version"], 1);
  }
}

TEST_F(RunTest, RefusesAFolderThatIsInUse) {
  const Lease lease(scratch.path() / "cheap.run");
  EXPECT_THAT(fieldcast("run s.toml").errors, HasSubstr("in use by another run"));
  EXPECT_EQ(lines_in("calls"), 0);
}

TEST_F(RunTest, ADryRunPricesWhatIsLeftAndWritesNothing) {
  const auto price = json_of("run s.toml --dry-run --ranks 2");
  EXPECT_EQ(lines_in("calls"), price["points"]["tried"]);
  EXPECT_DOUBLE_EQ(price["core_seconds"], 24 * price["seconds_per_point"].get<double>());
  EXPECT_FALSE(exists(scratch.path() / "cheap.run"));
  EXPECT_FALSE(exists(scratch.path() / "store"));

  json_of("run s.toml");
  EXPECT_EQ(json_of("run s.toml --dry-run")["core_seconds"], 0);
}

TEST_F(RunTest, AFaultInAnySectionIsNamedBeforeAnythingRuns) {
  const std::vector<std::array<std::string, 3>> faults{
      {"points", "pionts", "s.toml:11: design.pionts: unknown key. Did you mean 'points'?"},
      {"[design]", "timeuot = 3\n[design]", "s.toml:10: model.timeuot: unknown key"},
      {"unit =", "units =", "s.toml:4: outputs.y.units: unknown key"},
      {"\"command\"", "\"comand\"", "s.toml:7: model.type"},
      {"outputs.y", "outputs.a", "s.toml:4: outputs.a: the table of results has a column"},
      {"[design]", "[quality]\nrmse.z = 1\n[design]",
       "s.toml:11: quality.rmse.z: is not an output"},
      {"[design]", "[convergence]\ntolerance = 5\n[design]", "s.toml:11: convergence.tolerance"},
      {"[design]\npoints = 24", "", "has no [design]"}};
  for (const auto& [right, wrong, message] : faults) {
    scratch.write("s.toml", replaced(cheap_study, right, wrong));
    const auto outcome = fieldcast("run s.toml --ranks 2");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, HasSubstr(message));
  }
  EXPECT_EQ(lines_in("calls"), 0);
  EXPECT_FALSE(exists(scratch.path() / "cheap.run"));
}

TEST_F(RunTest, TheReportStandsAloneAndKeepsUsersTextAsText) {
  const std::string markup = "<script>{{key}}";
  scratch.write("s.toml", replaced(replaced(cheap_study, "\"m\"", "'" + markup + "'"), "\"cheap\"",
                                   "'" + markup + "'"));
  scratch.write("driver.sh",
                "echo '" + markup + "'\n" + replaced(cheap_driver, "a > 2", "a > 0.9"));
  const auto page = read_file(json_of("run s.toml")["report"].get<std::string>());
  EXPECT_THAT(page, AllOf(HasSubstr("actual, &lt;script&gt;{{key}}"),
                          HasSubstr("It printed: &lt;script&gt;"), HasSubstr("Sobol indices"),
                          HasSubstr("</html>")));
  for (const auto* unwanted : {"<script", "src=", "://", "\"nan"})
    EXPECT_THAT(page, Not(HasSubstr(unwanted)));
}

TEST_F(RunTest, SensitivityAndPropagationMatchTheFormula) {
  json_of("run s.toml");
  const double from_a = 0.5 - std::sin(6) / 12 - std::pow((1 - std::cos(3)) / 3, 2);
  const double from_b = std::pow(std::log(100), 2) / 12;
  EXPECT_NEAR(json_of("sensitivity cheap")["outputs"]["y"]["a"]["total"]["value"],
              from_a / (from_a + from_b), 0.002);

  auto y = json_of(
      "propagate cheap --set a=0.5 --set 'b=loguniform(2, 8)' --above y=2.5")["outputs"]["y"];
  EXPECT_NEAR(y["mean"], std::sin(1.5) + std::log(4), 0.01);
  EXPECT_NEAR(y["above"]["value"], (std::sin(1.5) + std::log(8) - 2.5) / std::log(4), 0.01);
  EXPECT_EQ(fieldcast("propagate cheap --set a=7").status, 2);
}

TEST_F(RunTest, TooManyInputsForASurrogateAreRefusedBeforeAnyRun) {
  std::string study = "model.type = 'formula'\noutputs.y.formula = 'x0'\ndesign.points = 5\n";
  for (int i = 0; i <= 100; ++i) study += fmt::format("inputs.x{}.range = [0, 1]\n", i);
  scratch.write("wide.toml", study);
  EXPECT_EQ(fieldcast("run wide.toml").status, 2);
  EXPECT_FALSE(exists(scratch.path() / "wide.run"));
}

TEST_F(RunTest, SolveRunsOnePointAndChecksItsOptions) {
  EXPECT_DOUBLE_EQ(json_of("solve --set a=0.25 s.toml")["outputs"]["y"],
                   std::sin(0.75) + std::log(10));
  EXPECT_EQ(fieldcast("solve s.toml --set a=3").status, 1);
  for (const std::string options :
       {"--set c=1", "--set a=big", "--set a=nan", "--set a=1 --set a=0", "--ranks 0",
        "--vtu no/such.vtu", "--colour"})
    EXPECT_EQ(fieldcast("solve s.toml " + options).status, 2) << options;
}

}  // namespace
}  // namespace fieldcast::test
