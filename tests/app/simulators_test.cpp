#include "tests/app/program.hpp"

namespace fieldcast::test {
namespace {

class SimulatorCommands : public ProgramTest {
 protected:
  static std::string example(const std::string& name) {
    return "'" + source_path("examples/" + name).string() + "'";
  }
};

TEST_F(SimulatorCommands, GiveTheExamplesMeansWithIntervalsWhateverTheThreads) {
  const auto bearing =
      "simulate " + example("bearing.toml") + " --replications 2000 --json --seed ";
  const auto life = json_of(bearing + "7 --threads 1")["outputs"]["life"];
  EXPECT_NEAR(life["mean"], 13.05, 0.55);
  EXPECT_NEAR(life["half_width"], 0.270, 0.02);
  EXPECT_EQ(json_of(bearing + "7 --threads 3")["outputs"]["life"], life);
  EXPECT_NE(json_of(bearing + "8")["outputs"]["life"], life);

  const auto line = "simulate " + example("three-machines.json");
  const auto result = json_of(line + " --replications 20 --seed 1 --json --provenance run.json");
  EXPECT_NEAR(result["outputs"]["throughput"]["mean"], 0.734017,
              2 * result["outputs"]["throughput"]["half_width"].get<double>());
  EXPECT_EQ(fieldcast("reproduce run.json").status, 0);
  EXPECT_THAT(fieldcast(line + " --set time3=1.5").output, HasSubstr("Bottleneck: M3"));
  EXPECT_NEAR(
      json_of(line +
              " --what-if places=5 --json")["scenarios"][0]["differences"]["throughput"]["mean"],
      0.830759 - 0.734017, 0.003);
}

TEST_F(SimulatorCommands, CheckAStepAndTraceAPlant) {
  const auto cell = example("battery-cell.toml") + " --horizon 30";
  EXPECT_TRUE(json_of("check " + cell + " --json")["passed"]);
  const auto coarse = fieldcast("check " + cell + " --method euler --step 3");
  EXPECT_EQ(coarse.status, 1);
  EXPECT_THAT(coarse.output, HasSubstr("FAILED refine   V"));
  const auto unstable = fieldcast("simulate " + cell + " --method euler --step 90");
  EXPECT_EQ(unstable.status, 1);
  EXPECT_THAT(unstable.errors, HasSubstr("is unstable"));
  EXPECT_THAT(fieldcast("trace " + example("three-machines.json") + " --horizon 20").output,
              AllOf(testing::StartsWith("time,object,event\n"), HasSubstr(",M3,finish\n")));
  EXPECT_THAT(fieldcast("trace " + cell).errors, HasSubstr("is not a plant model"));
}

TEST_F(SimulatorCommands, MakeASurrogateOfAPlantThatIsWithinItsReplicationsNoise) {
  EXPECT_EQ(
      json_of("run " + example("three-machines-study.toml") + " --dir run --json")["points"]["ok"],
      30);
  // The standard error of the study's four replications, from twenty.
  const double noise = json_of("simulate " + example("three-machines.json") +
                               " --json")["outputs"]["throughput"]["sd"]
                           .get<double>() /
                       2;
  for (const auto& [time, exact] : {std::pair("1", 0.734017), {"1.25", 0.660485}}) {
    const auto predicted =
        json_of(fmt::format("predict three-machines --set time1=1 --set time2={} --json", time));
    EXPECT_NEAR(predicted["outputs"]["throughput"]["mean"], exact, 2 * noise);
  }
}

TEST_F(SimulatorCommands, StartEachMemberAndScenarioFromItsOwnInitialValues) {
  scratch.write("held.toml", R"~(horizon = 1
    parameters.middle = 1
    states.x = { initial = "middle + normal(0, 1)", rate = 0 })~");
  const std::string run = "simulate held.toml --json ";
  const double sd = json_of(run + "--replications 50")["outputs"]["x"]["sd"];
  for (const std::string more : {"--start 5", "--start 5 --every 1"})
    EXPECT_NEAR(json_of(fmt::format("{}--replications 50 {}", run, more))["outputs"]["x"]["sd"], sd,
                1e-9);
  for (const std::string more : {"", "--start 5", "--replications 3", "--replications 3 --every 1"})
    EXPECT_NEAR(json_of(fmt::format("{}--what-if middle=3 {}", run,
                                    more))["scenarios"][0]["differences"]["x"]["mean"],
                2, 1e-9)
        << more;

  scratch.write("many.json", fieldcast(run + "--replications 3 --every 1").output);
  EXPECT_THAT(fieldcast(run + "--state many.json").errors, HasSubstr("holds no state"));
}

TEST_F(SimulatorCommands, KnowAModelFileInAnyLetterCase) {
  scratch.write("LINE.JSON", read_file(source_path("examples/three-machines.json")));
  scratch.write("POT.TOML", read_file(source_path("examples/pot.toml")));
  for (const std::string file : {"LINE.JSON", "POT.TOML"})
    EXPECT_EQ(fieldcast("simulate --replications 1 " + file).status, 0) << file;
}

TEST_F(SimulatorCommands, DoubtMembersThatAreFollowedOnlyPartOfTheirLife) {
  const auto run =
      "simulate " + source_path("examples/bearing.toml").string() + " --replications 50 --every 6";
  EXPECT_EQ(json_of(run + " --horizon 12")["status"], "uncertain");
  EXPECT_EQ(json_of(run + " --horizon 600")["status"], "ok");
}

TEST_F(SimulatorCommands, DoubtARunWhoseOutputHasNoValue) {
  scratch.write("root.toml", R"~(horizon = 1
    states.x = { initial = 1, rate = -2 }
    outputs.root = "sqrt(x)")~");
  EXPECT_EQ(json_of("simulate root.toml --json")["status"], "uncertain");
}

}  // namespace
}  // namespace fieldcast::test
