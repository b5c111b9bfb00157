#include <csignal>
#include <cstdlib>
#include <fstream>

#include <sys/stat.h>

#include "core/table.hpp"
#include "runtime/artifact.hpp"
#include "runtime/pins.hpp"
#include "tests/app/program.hpp"

namespace fieldcast::test {
namespace {

class TwinCommands : public ProgramTest {
 protected:
  TwinCommands() { publish("1"); }

  void publish(const std::string& key, const std::string& file = "format1-exact.fcast",
               const std::string& name = "beam") {
    Store(scratch.path() / "store")
        .publish(name, key, load_artifact(source_path("tests/runtime/stored") / file));
  }

  std::vector<std::string> column_of(const std::string& file, const std::string& name) {
    TableReader table(scratch.path() / file);
    std::vector<std::string> cells;
    while (table.next()) cells.push_back(table.text(table.column(name)));
    return cells;
  }

  /// Starts a shadow run of the pipe that this returns.
  std::ofstream shadow(const std::string& arguments) {
    mkfifo((scratch.path() / "pipe").c_str(), 0600);
    start("simulate " + arguments +
          " --stream pipe --records out.csv --provenance run.json --json");
    return std::ofstream(scratch.path() / "pipe");
  }
  bool has_said(const std::string& words) {
    return eventually([&] { return text_of("stderr").find(words) != std::string::npos; });
  }
};

using testing::ElementsAre;

TEST_F(TwinCommands, SimulateAnswersAsPredictDoesAndBindsItsRecords) {
  const auto result =
      json_of("simulate beam --set a=0.2 --set b=4 --asset 'girder 7' --records out.csv");
  EXPECT_NEAR(result["outputs"]["y"]["mean"], 1.05403985, 1e-8);
  EXPECT_THAT(column_of("out.csv", "asset"), ElementsAre("girder 7"));
  EXPECT_THAT(column_of("out.csv", "version"), ElementsAre("1"));
  EXPECT_THAT(column_of("out.csv", "run"),
              ElementsAre(result["provenance"]["run"].get<std::string>()));
  EXPECT_EQ(fieldcast("simulate beam --set b=400").status, 3);
  EXPECT_THAT(fieldcast("simulate beam --what-if a=0.2,b=4").output, HasSubstr("y = 1.05404"));
  EXPECT_THAT(fieldcast("predict beam --set a=0.2 b=4").output, HasSubstr("y = 1.05404"));
}

TEST_F(TwinCommands, ReproduceSaysWhatHasChanged) {
  scratch.write("log.csv", "time;a;b;y\n2027-01-01 08:00;0,2;4;1,1\n2027-01-01 08:01;;4;1\n");
  const auto result = json_of("simulate beam --archive log.csv --provenance run.json");
  EXPECT_EQ(result["cycles"]["refused"], 1);
  EXPECT_NEAR(result["residuals"]["y"]["bias"], 1.1 - 1.05403985, 1e-8);
  publish("2", "format1-large.fcast");
  EXPECT_EQ(json_of("reproduce run.json")["matched"], true);
  EXPECT_THAT(fieldcast("reproduce run.json --model beam@2").output,
              HasSubstr("model has changed"));

  scratch.write("log.csv", replaced(text_of("log.csv"), "1,1", "1,2"));
  const auto outcome = fieldcast("reproduce run.json");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, HasSubstr("readings have changed"));
}

TEST_F(TwinCommands, ASteadyModelTakesAMissingInputFromTheRequestAndNeverFromTheLastPart) {
  scratch.write("log.csv", "a,b\n0.7,4\n,4\n");
  EXPECT_NEAR(json_of("simulate beam --archive log.csv --set a=0.2")["outputs"]["y"]["mean"],
              1.05403985, 1e-8);
}

TEST_F(TwinCommands, SeriesMayBeDated) {
  scratch.write("plan.csv", "time,a\n2027-01-01 08:00,0.7\n2027-01-01 08:01,0.2\n");
  const auto result =
      json_of("simulate beam --forecast plan.csv --set b=4 --start 2027-01-01T08:00Z");
  EXPECT_NEAR(result["outputs"]["y"]["mean"], 1.05403985, 1e-8);
  EXPECT_EQ(result["provenance"]["simulated_seconds"], 60);
}

TEST_F(TwinCommands, NeverOverwriteWhatTheyReadOrGuessAnInput) {
  scratch.write("log.csv", "a\n0.2\n");
  EXPECT_THAT(fieldcast("simulate beam --archive log.csv --records ./log.csv").errors,
              HasSubstr("would overwrite"));
  EXPECT_THAT(fieldcast("simulate beam --archive log.csv").errors, HasSubstr("no column 'b'"));
  EXPECT_EQ(fieldcast("export beam --fmu store/artifacts/beam/1.fcast").status, 2);
}

TEST_F(TwinCommands, ShadowAnswersEveryReadingThroughASwapAndARollback) {
  auto pipe = shadow("beam");
  int sent = 0;
  const auto send = [&](const char* line) {
    pipe << line << std::endl;
    ++sent;
    return eventually([&] { return lines_in("out.csv") == sent + 1; });
  };
  const char* bar = R"({"a": 0.2, "b": 4})";
  ASSERT_TRUE(send(bar));
  publish("2", "format1-large.fcast");
  ASSERT_TRUE(has_said("beam@2 is loaded"));
  pipe << "garbled\n";
  ASSERT_TRUE(send(bar));
  roll_back(Store(scratch.path() / "store"), "beam");
  ASSERT_TRUE(has_said("beam@1 is loaded"));
  ASSERT_TRUE(send(R"({"a": 0.2, "b": 4, "asset_change": "new bolts"})"));
  pipe.close();
  EXPECT_EQ(finish().status, 0);
  EXPECT_THAT(column_of("out.csv", "version"), ElementsAre("1", "2", "1"));
  EXPECT_THAT(column_of("out.csv", "quality"), ElementsAre("ok", "ok", "uncertain"));
  EXPECT_EQ(json_of("reproduce run.json")["matched"], true);
  EXPECT_EQ(json_of("pin beam --release")["version"], 2);
}

TEST_F(TwinCommands, ANewVersionWithAStateGoesOnWhereTheOldOneStood) {
  publish("1", "format1-modal.fcast", "mast");
  auto pipe = shadow("mast");
  pipe << R"({"t": 5, "push": 1000})" << '\n' << R"({"t": 5.0001, "push": 4000})" << std::endl;
  ASSERT_TRUE(eventually([&] { return lines_in("out.csv") == 7; }));
  publish("2", "format1-modal.fcast", "mast");
  ASSERT_TRUE(has_said("mast@2 is loaded"));
  pipe << R"({"t": 5.0002})" << std::endl;
  pipe.close();
  const auto swapped = finish().json();
  EXPECT_EQ(column_of("out.csv", "version").back(), "2");
  EXPECT_EQ(swapped["state"], json_of("simulate mast@1 --archive run.readings.jsonl")["state"]);
  EXPECT_THAT(fieldcast("simulate mast --horizon 1").errors, HasSubstr("push = 5000"));
}

TEST_F(TwinCommands, ASignalEndsAShadowRunInGoodOrder) {
  auto pipe = shadow("beam");
  pipe << R"({"a": 0.2, "b": 4})" << std::endl;
  ASSERT_TRUE(eventually([&] { return lines_in("out.csv") == 2; }));
  signal(SIGTERM);
  EXPECT_EQ(finish().json()["readings"]["taken"], 1);
  EXPECT_EQ(json_of("reproduce run.json")["matched"], true);
}

TEST_F(TwinCommands, SizeCountsScenariosFromAFactor) {
  const auto result =
      json_of("size --real-time-factor 2500 --horizon 600 --budget 30 --overhead 0.25");
  EXPECT_EQ(result["scenarios_that_fit"], 123);
  EXPECT_EQ(fieldcast("size --horizon 600 --budget 30").status, 2);
}

TEST_F(TwinCommands, TheOvensTwinMeetsThickerBarsAndIsRetrained) {
  const auto programs = std::filesystem::path(FIELDCAST_PROGRAM).parent_path();
  const auto story = fmt::format("cd '{}' && PATH='{}':$PATH timeout 300 '{}' > told 2>&1",
                                 scratch.path().string(), programs.string(),
                                 source_path("examples/oven-twin/story.sh").string());
  ASSERT_EQ(std::system(story.c_str()), 0) << text_of("told");
  EXPECT_THAT(text_of("told"), AllOf(HasSubstr("is collected"), HasSubstr("run matches")));

  const auto quality = column_of("bars.csv", "quality"), version = column_of("bars.csv", "version");
  const auto values = column_of("bars.csv", "value");
  ASSERT_EQ(std::ssize(values), lines_in("run.readings.jsonl"));
  for (std::size_t i = 0; i < values.size(); ++i)
    EXPECT_EQ(quality[i] == "refused", i >= 3 && i < 7) << i;
  EXPECT_EQ(version[6], "1");
  for (const int bar : {0, 3}) {
    const auto row = values.size() - 4 + bar;
    const auto field =
        json_of(fmt::format("solve $EXAMPLES/oven-twin/line.toml --set diameter=0.11{}", bar));
    EXPECT_EQ(version[row], "2");
    EXPECT_NEAR(std::stod(values[row]), field["outputs"]["exit_core"], 1.0);
  }
  const std::string job = Json::parse(text_of("store/retraining/line/order-1.outcome"))["job"];
  EXPECT_THAT(fieldcast("logs " + job).output, HasSubstr("keeps 16 of"));
  EXPECT_EQ(text_of("store/retraining/line/order-2.json"), "");
}

}  // namespace
}  // namespace fieldcast::test
