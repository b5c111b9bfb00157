#include "tests/simulators/lines.hpp"

namespace fieldcast::test {
namespace {

TEST(Shifts, MayHaveNoServersAndDoNotDiluteUtilisation) {
  const auto machine = statistics_at(240, R"({"objects": {"M": {"servers": 2, "time": 3,
    "shifts": {"period": 24, "on": [[0, 8], [8, 16, 0], [16, 20, 1]]}}}})")["M"];
  EXPECT_EQ(machine["exited"], 120 / 3 + 80 / 3);  // Work that is cut off resumes.
  EXPECT_NEAR(machine["off_shift"], 28.0 / 48, 1e-12);
  EXPECT_NEAR(machine["utilisation"], 1, 1e-12);
  const auto closed =
      statistics_at(240, R"({"objects": {"M": {"shifts": {"period": 24, "on": [[0, 24, 0]]}}}})");
  EXPECT_EQ(closed["M"]["entered"], 0);
  EXPECT_EQ(closed["M"]["utilisation"], 0);
}

TEST(Machine, SetsUpBetweenTypesByTheTablesOfASchedule) {
  const Scratch scratch;
  scratch.write("orders.csv", "order,due,type,parts\nA-1,0,1,2\nA-2,1,2,3\nA-3,50,1,1\n");
  scratch.write("changes.csv", "to1,to2\n0,10\n4,0\n");
  Drive run(plant(line_with(R"~({"tables": {"orders": "orders.csv", "changes": "changes.csv"},
    "objects": {"In": {"at": "orders.due(arrival)", "batch": "orders.parts(arrival)",
                       "arrivals": "orders.rows", "attributes": {"type": "orders.type(arrival)"}},
                "M": {"setup": "previous_type == 0 ? 0 : changes(previous_type, part.type)"}}})~"),
                  {}, scratch.path()));
  EXPECT_EQ(run.to(40).findings()["objects"]["Out"]["last_time"], 15);
  EXPECT_EQ(run.to(100).findings()["objects"]["Out"]["last_time"], 55);
  EXPECT_NEAR(run.findings()["objects"]["M"]["setup"], 0.14, 1e-12);
}

TEST(Machine, WaitsForItsRepairCrewByPriority) {
  const auto objects = statistics_at(24, R"({"objects": {"Crew": {"class": "Resource"},
      "M": {"failures": {"between": 10, "repair": 4, "clock": "always", "needs": {"Crew": 1}}},
      "N": {"like": "M", "priority": 1}, "O": {"like": "M", "priority": -1}},
    "links": [["In", "M", "Out"], ["In", "N", "Out"], ["In", "O", "Out"]]})");
  EXPECT_NEAR(objects["M"]["failed"], 4.0 / 24, 1e-12);
  EXPECT_NEAR(objects["O"]["failed"], 8.0 / 24, 1e-12);
  EXPECT_NEAR(objects["N"]["failed"], 12.0 / 24, 1e-12);
}

TEST(Conveyor, CarriesPartsAtItsSpeedAndPitchAndFillsUpOrStops) {
  const auto belt = [](double time, bool accumulates) {
    return line_with(
        fmt::format(R"({{"links": [["In", "Belt", "M", "Out"]], "objects": {{"M": {{"time": {}}},
      "In": {{"interval": 2, "first": 0}},
      "Belt": {{"class": "Conveyor", "length": 10, "speed": 1, "pitch": 1, "accumulates": {}}}}}}})",
                    time, accumulates));
  };
  EXPECT_EQ(Drive(plant(belt(0.5, true))).to(100).findings()["objects"]["Out"]["mean_age"], 10.5);
  EXPECT_EQ(Drive(plant(belt(1000, true))).to(100).findings()["objects"]["Belt"]["count"], 10);
  Drive stopped(plant(belt(1000, false)));
  EXPECT_EQ(stopped.to(100).findings()["objects"]["Belt"]["count"], 5);
  const auto view = dynamic_cast<twin::Plant&>(*stopped.model).objects().back()->view();
  EXPECT_EQ(view.activity, "blocked");
  EXPECT_NEAR(view.parts[1].second, 0.8, 1e-12);
  EXPECT_EQ(statistics_at(110, R"({"links": [["In", "M", "Out"]], "objects": {
    "M": {"class": "Conveyor", "time": null, "length": 20, "speed": 2, "pitch": 0.5}}})")
                ["Out"]["entered"],
            401);
}

TEST(Router, KeepsItsSharesUnderBlockingAndAddsNoPlace) {
  const auto routed = [](const std::string& route) {
    return statistics_at(
        20'000,
        fmt::format(
            R"~({{"objects": {{"In": {{"attributes": {{"type": "1 + (mod(arrival, 4) == 0)"}}}},
      "R": {{"class": "Router", "route": {}}}, "Slow": {{"like": "M", "time": 3}}}},
      "links": [["In", "R", "M", "Out"], ["R", "Slow", "Out"]]}})~",
            route));
  };
  const auto slow_share = [](const Json& objects) {
    EXPECT_EQ(objects["R"]["mean_count"], 0);
    return objects["Slow"]["entered"].get<double>() / objects["R"]["entered"].get<double>();
  };
  EXPECT_NEAR(slow_share(routed("[3, 7]")), 0.7, 0.02);
  EXPECT_NEAR(slow_share(routed(R"("cyclic")")), 0.5, 1e-3);
  EXPECT_NEAR(slow_share(routed(R"("part.type")")), 0.25, 1e-3);
  EXPECT_EQ(routed(R"("shortest")")["Out"]["entered"], 20'000 + 6666);
}

TEST(Buffer, ServesByRankAndMergesFairly) {
  const auto last_first =
      statistics_at(10, R"({"variables": {"first": 0}, "links": [["In", "Q", "M", "Out"]],
    "objects": {"In": {"at": 0, "arrivals": 5}, "Q": {"class": "Buffer", "rank": "-part.id"},
      "Out": {"on_entry": {"first": "10 * first + part.id"}}, "Seen": {"class": "Monitor", "value": "first"}}})");
  EXPECT_EQ(last_first["Seen"]["value"], 15432);
  const auto merged = statistics_at(
      100, R"({"objects": {"In2": {"like": "In"}}, "links": [["In", "M", "Out"], ["In2", "M"]]})");
  EXPECT_NEAR(merged["In2"]["exited"], 50, 1);
}

TEST(Assembly, WaitsForAWholeKit) {
  const auto objects =
      statistics_at(100, R"({"objects": {"Wheels": {"class": "Source", "interval": 1},
    "M": {"class": "Assembly", "takes": {"Wheels": 4}}}, "links": [["In", "M", "Out"], ["Wheels", "M"]]})");
  EXPECT_EQ(objects["Out"]["entered"], 24);
  EXPECT_EQ(objects["Wheels"]["exited"], 100);
}

}  // namespace
}  // namespace fieldcast::test
