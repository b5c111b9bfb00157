#include <fstream>

#include "tests/links/servers.hpp"

namespace fieldcast::test {
namespace {

using testing::Not;

class FileLinks : public LinkTest {
 protected:
  double level_after(const std::string& arguments) {
    return json_of("simulate tank.toml --rtol 1e-10 " + arguments)["outputs"]["level"]["mean"];
  }
};

TEST_F(FileLinks, GiveTheSameSeriesInEveryFormAndRunMode) {
  const double exact = tank_level(tank_level(0, 2, 1), 5, 2);
  for (const auto& [file, text] : std::map<std::string, std::string>{
           {"wide.csv", "Stamp;Flow\n0;2,0\n1;5\n3;5\n"},
           {"rows.json", R"([{"stamp": 0, "flow": 2}, {"flow": "5", "stamp": 1}, {"stamp": 3}])"},
           {"columns.json", R"({"stamp": [0, 1, 3], "flow": [2, 5, null]})"},
           {"lines.jsonl", "{\"stamp\":0,\"flow\":2}\n\n{\"stamp\":1,\"flow\":5}\n{\"stamp\":3}"},
           {"records.csv",
            "name,value,stamp,provenance\nflow,2,0,measured\nother,9,0,\nflow,7,0.5,forecast\n"
            "flow,5,1,measured\nflow,5,3,\n"}}) {
    SCOPED_TRACE(file);
    scratch.write(file, text);
    write_tank(fmt::format(
        R"(data.log = {{ type = "file", file = "{}", columns = {{ time = "stamp", inflow = "flow" }} }})",
        file));
    for (const char* use :
         {"--archive link:log", "--stream link:log", "--measured link:log --horizon 3"})
      EXPECT_NEAR(level_after(use), exact, 1e-6) << use;
    const auto compared = json_of("simulate tank.toml --rtol 1e-10 --horizon 3 --what-if link:log");
    EXPECT_NEAR(compared["scenarios"][0]["differences"]["level"]["mean"], exact, 1e-6);
  }
}

TEST_F(FileLinks, WriteRecordsThatAnotherRunReadsAsMeasurements) {
  write_tank(R"(data.out = { type = "file", file = "out.json" }
    data.back = { type = "file", file = "out.json", where = { provenance = "simulated" } })");
  json_of("simulate tank.toml --set inflow=2 --horizon 3 --every 1 --records link:out");
  EXPECT_EQ(Json::parse(text_of("out.json")).size(), 4U);
  const auto replayed = json_of("simulate tank.toml --set inflow=2 --archive link:back");
  EXPECT_EQ(replayed["residuals"]["level"]["count"], 4);
  EXPECT_LT(replayed["residuals"]["level"]["worst"], 1e-5);
  EXPECT_NEAR(level_after("--state link:back --horizon 1"), tank_level(tank_level(0, 2, 3), 0, 1),
              1e-5);

  const auto kept = text_of("out.json");
  for (const char* target : {"link:out", "./out.json"})
    EXPECT_THAT(
        fieldcast(fmt::format("simulate tank.toml --archive link:back --records {}", target))
            .errors,
        HasSubstr("would overwrite"));
  EXPECT_EQ(text_of("out.json"), kept);
}

TEST_F(FileLinks, PutReadingsInOrderWithinTheirLatenessAndDropRepeats) {
  scratch.write("log.csv", "t,inflow\n0,1\n2,3\n1,2\n2,3\n5,4\n0.5,9\n5,4\n6,0\n");
  write_tank(R"(data.patient = { type = "file", file = "log.csv", lateness = 1.5 }
    data.prompt = { type = "file", file = "log.csv" })");
  const auto patient = json_of("simulate tank.toml --rtol 1e-10 --stream link:patient");
  EXPECT_EQ(patient["readings"], Json::parse(R"({"taken": 5, "skipped": 1, "repeated": 2,
                                                 "reordered": 1, "garbled": 0})"));
  EXPECT_NEAR(patient["outputs"]["level"]["mean"],
              tank_level(tank_level(tank_level(tank_level(0, 1, 1), 2, 1), 3, 3), 4, 1), 1e-6);
  const auto prompt = json_of("simulate tank.toml --rtol 1e-10 --stream link:prompt");
  EXPECT_EQ(prompt["readings"]["skipped"], 2);
  EXPECT_EQ(prompt["readings"]["repeated"], 2);
  EXPECT_NEAR(prompt["outputs"]["level"]["mean"],
              tank_level(tank_level(tank_level(0, 1, 2), 3, 3), 4, 1), 1e-6);
  EXPECT_THAT(fieldcast("simulate tank.toml --archive link:patient").errors,
              HasSubstr("log.csv:7: The reading is older"));
}

TEST_F(FileLinks, ReachAnArtifactThroughTheRequestAndJoinTheRecordsOfAnInstant) {
  scratch.write("tags.csv", "as_of,name,value\n1,a,0.2\n1,b,4\n2,B,4\n2,unused,1\n2,a,0.2\n");
  scratch.write("links.toml", R"(data.tags = { type = "file", file = "tags.csv" })");
  const auto result = json_of(
      fmt::format("simulate '{}' --data links.toml --archive link:tags --provenance run.json",
                  source_path("tests/runtime/stored/format1-exact.fcast").string()));
  EXPECT_EQ(result["cycles"]["refused"], 0);
  EXPECT_EQ(result["readings"]["taken"], 2);
  EXPECT_NEAR(result["outputs"]["y"]["mean"], 1.05403985, 1e-8);
  EXPECT_EQ(fieldcast("reproduce run.json").status, 0);
}

TEST_F(FileLinks, SetTheTwinToAStateThatIsSeenAndSkipOneThatCannotBe) {
  write_tank("");
  scratch.write("seen.jsonl", R"({"t": 0, "inflow": 2, "state": "running"}
    {"t": 1, "state": {"values": {"level": 7}}}
    {"t": 2, "state": {"values": {"levl": 0}}}
    {"t": 3})");
  const auto outcome = fieldcast("simulate tank.toml --rtol 1e-10 --stream seen.jsonl --json");
  EXPECT_NEAR(outcome.json()["outputs"]["level"]["mean"], tank_level(7, 2, 2), 1e-6);
  EXPECT_THAT(outcome.errors, HasSubstr("Did you mean 'level'"));
  EXPECT_EQ(fieldcast("simulate tank.toml --archive seen.jsonl").status, 2);
}

TEST_F(FileLinks, StayWithinTheModelsFolderOrTheOperatorsAndShowNoVariable) {
  set_variable("FIELDCAST_LINK_ERP", "DSN=erp;Pwd=hunter2");
  set_variable("FIELDCAST_LINK_SHOP", "mqtt://twin:hunter2@127.0.0.1:1");
  for (const auto& [link, message] : std::map<std::string, std::string>{
           {R"(type = "file", file = "../log.csv")", "leaves the model's folder"},
           {R"(type = "file", file = "/log.csv")", "leaves the model's folder"},
           {R"(type = "file", file = "log.csv", connection = "erp")", "holds no folder"},
           {R"(type = "file", file = "log.csv", connection = "path")", "FIELDCAST_LINK_PATH"},
           {R"(type = "odbc", table = "a", connection = "Pwd=hunter2")", "is no plain name"},
           {R"(type = "odbc", table = "a", connection = "erp", query = "SELECT 1")", "unknown key"},
           {R"(type = "odbc", table = "a\u0000b", connection = "erp")", "control character"}}) {
    write_tank(fmt::format("data.log = {{ {} }}", link));
    const auto outcome = fieldcast("simulate tank.toml --archive link:log");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, AllOf(HasSubstr(message), Not(HasSubstr("hunter2"))));
  }

  const Scratch share;
  share.write("log.csv", "t,inflow\n0,2\n1,2\n");
  set_variable("FIELDCAST_LINK_SHARE", share.path());
  write_tank(R"(data.log = { type = "file", file = "log.csv", connection = "share" }
    data.unused = { type = "mqtt", topic = "a", connection = "unset" })");
  EXPECT_NEAR(level_after("--archive link:log"), tank_level(0, 2, 1), 1e-6);
  EXPECT_THAT(fieldcast("simulate tank.toml --archive link:logs").errors,
              HasSubstr("Did you mean 'log'"));
}

TEST_F(FileLinks, TellASpreadsheetsSerialDatesFromPlainTimes) {
  write_tank(R"(data.log = { type = "file", file = "log.csv" })");
  // Each minute, each hour as the general format rounds it, and each ten seconds.
  for (const auto* times :
       {"46000.5,1\n46000.5006944444,1\n46000.5013888889,1\n",
        "46000,1\n46000.04167,1\n46000.08333,1\n", "46000.3334490741,1\n46000.3335648148,1\n"})
    for (const auto* use : {"--archive log.csv", "--archive link:log", "--measured log.csv"}) {
      scratch.write("log.csv", fmt::format("time,inflow\n{}", times));
      const auto outcome = fieldcast(fmt::format("simulate tank.toml {}", use));
      EXPECT_EQ(outcome.status, 2);
      EXPECT_THAT(outcome.errors, HasSubstr("is a spreadsheet's serial date")) << times << use;
    }
  scratch.write("log.csv", "time,inflow\n46000,1\n46000.25,1\n46001.1,1\n");
  const auto doubtful = fieldcast("simulate tank.toml --archive log.csv");
  EXPECT_EQ(doubtful.status, 0);
  EXPECT_THAT(doubtful.errors, HasSubstr("If that is a spreadsheet's date"));
  scratch.write("log.csv", "time,inflow\n0,1\n46000.04167,1\n46000.08333,1\n");
  EXPECT_EQ(fieldcast("simulate tank.toml --archive log.csv").errors, "");
}

}  // namespace
}  // namespace fieldcast::test
