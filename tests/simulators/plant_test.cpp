#include <cmath>

#include "runtime/artifact.hpp"
#include "runtime/store.hpp"
#include "tests/simulators/models.hpp"

namespace fieldcast::test {
namespace {

/// A source, a machine and a sink, with changes.
std::string line_with(const std::string& changes) {
  auto model = Json::parse(R"({
    "objects": {"In": {"class": "Source"}, "M": {"class": "Machine", "time": 1}, "Out": {"class": "Sink"}},
    "links": [["In", "M", "Out"]]})");
  model.merge_patch(Json::parse(changes));
  return model.dump();
}

Json statistics_at(double horizon, const std::string& changes) {
  return Drive(plant(line_with(changes))).to(horizon).findings()["objects"];
}

std::string fault_of(const std::string& changes) {
  return error_of([&] { statistics_at(1000, changes); });
}

TEST(Plant, IncludesItsHorizonAndReportsUnfinishedWork) {
  Drive run(plant(line_with(R"({"objects": {"In": {"interval": 0.5, "first": 0}}})")));
  EXPECT_EQ(run.to(9.99).findings()["objects"]["Out"]["entered"], 9);
  EXPECT_EQ(run.to(10).findings()["objects"]["Out"]["entered"], 10);
  EXPECT_EQ(run.findings()["unfinished"], 11);
}

TEST(Plant, FinishesEachPartOnceWhenCompletionsTie) {
  auto model = plant(line_with(R"({
    "objects": {"In": {"arrivals": 12}, "M": {"servers": 3}, "N": {"like": "M", "servers": 1}},
    "links": [["In", "M", "N", "Out"]]})"));
  std::vector<std::uint64_t> delivered;
  model->watch([&](const twin::Part& part, const twin::Object& /*from*/, const twin::Object& to) {
    if (to.name == "Out") delivered.push_back(part.id);
  });
  const auto objects = Drive(std::move(model)).to(100).findings()["objects"];
  EXPECT_THAT(delivered, testing::ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12));
  EXPECT_NEAR(objects["M"]["working"], 12.0 / 300, 1e-12);
  EXPECT_EQ(objects["Out"]["last_time"], 13);
}

TEST(Plant, TakesZeroGapsButNotAClockThatStandsStill) {
  EXPECT_EQ(statistics_at(
                50, R"({"objects": {"In": {"interval": 0, "arrivals": 30}}})")["Out"]["entered"],
            30);
  EXPECT_THAT(fault_of(R"({"objects": {"In": {"interval": 0}}})"),
              AllOf(HasSubstr("the clock has stopped at time 0"), HasSubstr("'arrive' of 'In'")));
  EXPECT_THAT(fault_of(R"({"objects": {"M": {"time": 0}}})"), HasSubstr("'finish' of 'M'"));
  EXPECT_THAT(fault_of(R"({"objects": {"M": {"class": "Buffer", "time": null}}})"),
              HasSubstr("parts leave 'In' without end"));
}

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

TEST(Plant, GivesEachPurposeItsOwnStreamFromOneSeed) {
  const auto arrivals = [](const std::string& time, const std::string& source) {
    return statistics_at(1000,
                         fmt::format(R"~({{"objects": {{"In": {{"interval": "exponential(1)"}},
      "In2": {{"like": "In"}}, "M": {{"time": "{}"}}}}, "links": [["In", "M", "Out"], ["In2", "M"]]}})~",
                                     time))[source]["entered"];
  };
  EXPECT_NE(arrivals("0.1", "In"), arrivals("0.1", "In2"));
  EXPECT_EQ(arrivals("0.1", "In"), arrivals("exponential(0.3)", "In"));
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

TEST(Plant, RefusesATableWithAStrayTextOrARowOfTotals) {
  const Scratch scratch;
  const auto fault = [&](const std::string& table) {
    scratch.write("orders.csv", table);
    return error_of([&] {
      static_cast<void>(
          plant(line_with(R"({"tables": {"orders": "orders.csv"}})"), {}, scratch.path()));
    });
  };
  EXPECT_THAT(fault("order,parts\nA,1\nB,2\nC,about 3\n"), HasSubstr("orders.csv:4: parts"));
  EXPECT_THAT(fault("order,parts\nA,1\nB,2\nTotal,3\n"), HasSubstr("sums up the others"));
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

TEST(Plant, InheritsOverridesAndLooksNamesUpFromTheInsideOut) {
  const auto objects = statistics_at(120, R"({"parameters": {"mean": 5, "slow": 2},
    "classes": {"Lathe": {"class": "Machine", "time": "mean", "servers": 3},
      "Cell": {"class": "Frame", "parameters": {"mean": 1}, "exit": "Work", "links": [["In", "Work"]],
               "objects": {"In": {"class": "Source"}, "Work": {"class": "Lathe"}}}},
    "objects": {"A": {"class": "Cell"}, "M": {"class": null, "time": null, "like": "A.Work"},
      "B": {"like": "A", "parameters": {"mean": "slow"}, "objects": {"Work": {"servers": "slow"}}}},
    "links": [["In", "M", "Out"], ["A", "Out"], ["B", "Out"]]})");
  EXPECT_EQ(objects["A.Work"]["exited"], 360);
  EXPECT_EQ(objects["B.Work"]["exited"], 120);
  EXPECT_EQ(objects["M"]["exited"], 72);
  const auto removed = R"({"classes": {"Pair": {"class": "Machine", "time": 1, "servers": 2},
      "Cell": {"class": "Frame", "entry": "W", "exit": "W", "objects": {"W": {"class": "Pair"}}}},
    "objects": {"In": {"class": "Source"}, "Out": {"class": "Sink"},
                "C": {"class": "Cell", "objects": {"W": {"servers": null}}}}, "links": [["In", "C", "Out"]]})";
  EXPECT_EQ(Drive(plant(removed)).to(10)["Out.throughput"], 1);
}

TEST(Plant, EndsADeadlockWithItsCause) {
  // Arrivals go on, and so does another line, but the rework loop is full.
  EXPECT_THAT(
      fault_of(R"({"objects": {"In": {"interval": 0.1}, "M": {"route": [1, 1]},
      "Q": {"class": "Buffer", "capacity": 2}, "In2": {"class": "Source", "interval": 1}},
    "links": [["In", "Q", "M", "Out"], ["M", "Q"], ["In2", "Out"]]})"),
      AllOf(HasSubstr("deadlock since time"), HasSubstr("'M' waits for 'Q', 'Q' waits for 'M'")));
  EXPECT_THAT(fault_of(R"({"objects": {"In": {"route": 1}, "Q": {"class": "Buffer", "capacity": 2},
      "M": {"class": "Assembly"}}, "links": [["In", "M", "Out"], ["In", "Q", "M"]]})"),
              HasSubstr("'In' waits for 'M'. Nothing else moves"));
}

TEST(Plant, NamesTheObjectAndTheFaultOfABadFile) {
  const std::map<std::string, std::string> faults{
      {R"({"objects": {"M": {"class": "Machien"}}})",
       "objects.M.class: 'Machien' is not known. Did you mean 'Machine'?"},
      {R"({"objects": {"M": {"server": 2}}})",
       "objects.M.server: unknown key. Did you mean 'servers'?"},
      {R"({"objects": {"M": {"time": null}}})", "objects.M: 'time' is missing"},
      {R"({"objects": {"M": {"time": -1}}})", "objects.M.time: is -1. Make it at least 0"},
      {R"~({"objects": {"M": {"time": "exponentail(1)"}}})~", "Did you mean 'exponential'?"},
      {R"({"objects": {"M": {"time": "part.size"}}})",
       "objects.M: 'part.size' is used but never set"},
      {R"({"objects": {"M": {"servers": 1.5}}})",
       "objects.M.servers: is 1.5. Make it a whole number"},
      {R"({"objects": {"M": {"route": 2}}})", "objects.M: routes a part to link 2"},
      {R"({"objects": {"M": {"needs": {"In": 1}}}})", "'In' is not a Resource"},
      {R"({"objects": {"R": {"class": "Resource"}, "M": {"needs": {"R": 2}}}})",
       "would wait forever"},
      {R"({"objects": {"M": {"behaviour": "clever"}}})", "no behaviour 'clever'"},
      {R"({"objects": {"A": {"like": "B"}, "B": {"like": "A"}}})", "inherits from itself"},
      {R"({"classes": {"F": {"class": "Frame", "objects": {"f": {"class": "F"}}}}, "objects": {"f": {"class": "F"}}})",
       "contains itself"},
      {R"({"links": [["In", "M", "Ou"]]})", "there is no object 'Ou'. Did you mean 'Out'?"},
      {R"({"links": [["In", "M"]]})", "objects.M: has nowhere to send its parts"},
      {R"({"links": [["In", "M", "Out", "M"]]})", "objects.Out: gives no parts"},
      {R"({"objects": {"R": {"class": "Router"}}, "links": [["In", "R", "R", "M", "Out"]]})",
       "objects.R: is in a circle"},
      {R"({"outputs": {"x": "Out.thruput"}})", "Did you mean 'Out.throughput'?"},
      {R"({"horizon": 5, "warm_up": 5})", "warm_up"},
      {R"({"format": 2})", "newer than this release"}};
  for (const auto& [changes, message] : faults) EXPECT_THAT(fault_of(changes), HasSubstr(message));
  EXPECT_THAT(error_of([] { static_cast<void>(plant("{\n\"objects\": {,}}")); }),
              HasSubstr("plant.json:2:"));
  EXPECT_THAT(error_of([] { static_cast<void>(plant(R"({"objects": {"M": {}, "M": {}}})")); }),
              HasSubstr(R"("M" stands twice)"));
}

/// One of everything.
const std::string workshop = R"~({
  "horizon": 2000, "warm_up": 100,
  "parameters": {"places": 3, "belt": 2}, "variables": {"reworked": 0},
  "classes": {"Lathe": {"class": "Machine", "time": "uniform(0.5, 2)", "setup": 0.25, "needs": {"Crew": 1},
    "failures": {"between": "weibull(2, 30)", "repair": "gamma(2, 1)", "needs": {"Crew": 1}}}},
  "objects": {
    "Crew": {"class": "Resource", "capacity": 3, "shifts": {"period": 50, "on": [[0, 30], [30, 45, 1]]}},
    "In": {"class": "Source", "interval": "exponential(1.2)", "when_blocked": "lose",
           "attributes": {"type": "discrete(1, 0.7, 2, 0.3)"}},
    "Q": {"class": "Buffer", "capacity": "places", "rank": "part.type"},
    "Split": {"class": "Router", "route": "cyclic"},
    "L1": {"class": "Lathe", "servers": 2, "shifts": {"period": 24, "on": [[0, 16], [16, 22, 1]]}},
    "L2": {"class": "Lathe", "failures": {"clock": "always"}},
    "Belt": {"class": "Conveyor", "length": 4, "speed": "belt", "pitch": 1, "accumulates": false},
    "Bolts": {"class": "Source"},
    "Fit": {"class": "Assembly", "takes": {"Bolts": 2}, "time": "exponential(0.8)", "route": [9, 1]},
    "Rework": {"class": "Buffer", "on_entry": {"reworked": "reworked + 1"}},
    "Out": {"class": "Sink", "percentiles": true},
    "Held": {"class": "Monitor", "value": "Q.count + Belt.count"}},
  "links": [["In", "Q", "Split", "L1", "Belt", "Fit", "Out"], ["Split", "L2", "Belt"], ["Bolts", "Fit", "Rework", "Q"]],
  "outputs": {"made": "Out.entered", "late": "Out.percentile(90)"}})~";

TEST(Plant, GoesOnAlikeWhetherPausedCopiedRestoredWatchedOrRunAgain) {
  for (const auto& solver : {twin::Solver{}, {"ticks", 0.25}}) {
    Drive whole(plant(workshop), {}, solver);
    const auto expected = whole.to(2000).findings().dump();
    EXPECT_GT(whole["made"], 500);
    whole.model->start(whole.inputs, {}, solver);
    EXPECT_EQ(whole.to(2000).findings().dump(), expected);

    auto watched = plant(workshop);
    watched->watch([](auto&&...) {});
    Drive paused(std::move(watched), {}, solver);
    for (double t = 0.5; t < 1900; t *= 1.25) {
      paused.to(t);
      dynamic_cast<twin::Plant&>(*paused.model).step();
      ASSERT_EQ(Drive(paused).to(2000).findings().dump(), expected) << t;
      whole.model->set_state(paused.model->state());
      ASSERT_EQ(whole.to(2000).findings().dump(), expected) << t;
    }
    EXPECT_EQ(paused.to(2000).findings().dump(), expected);
  }
}

TEST(Plant, RestartsFromAStateThatSomeoneObserved) {
  Drive run(plant(line_with(R"({"links": [["In", "Q", "M", "Out"]],
    "objects": {"In": {"interval": 1000}, "Q": {"class": "Buffer"}}})")));
  run.model->set_state({.instant = 100, .detail = R"({"objects": {"Q": {"parts": 3},
    "M": {"servers": [{"part": {}, "remaining": 0.25, "repair": {"due": 110}}]}}})"});
  const auto objects = run.to(200).findings()["objects"];
  EXPECT_EQ(objects["Out"]["entered"], 4);
  EXPECT_EQ(objects["Out"]["last_time"], 113.25);
  EXPECT_NEAR(objects["M"]["failed"], 0.1, 1e-12);
  EXPECT_THAT(
      error_of([&] { run.model->set_state({.detail = R"({"objects": {"Q": {"part": 3}}})"}); }),
      HasSubstr("objects.Q.part: unknown key. Did you mean 'parts'?"));
}

TEST(Plant, TakesANewShapeInMidRun) {
  Drive run(plant(
      line_with(R"({"parameters": {"places": 2, "crew": 1}, "links": [["In", "Q", "M", "Out"]],
    "objects": {"Q": {"class": "Buffer", "capacity": "places"}, "M": {"servers": "crew"}}})")));
  const auto objects = run.to(10).set("places", 5).set("crew", 3).to(20).findings()["objects"];
  EXPECT_EQ(objects["Q"]["count"], 5);
  EXPECT_EQ(objects["Out"]["entered"], 40);
  EXPECT_NEAR(objects["M"]["working"], 1, 1e-12);
}

TEST(Plant, ReplaysARecordedLogWhateverTheSeed) {
  const Scratch scratch;
  const auto text = read_file(source_path("examples/three-machines.json"));
  auto original = plant(text);
  twin::EventLog log;
  original->record(&log);
  const auto expected = Drive(std::move(original)).to(1000).findings();
  scratch.write("log.csv", twin::event_table(log));

  Drive replayed(plant(R"({"replay": "log.csv",)" + text.substr(1), {}, scratch.path()));
  replayed.model->start(replayed.inputs, {.seed = 99}, {});
  EXPECT_EQ(Drive(replayed.to(700)).to(1000).findings(), expected);
  scratch.write("log.csv", "time,object,event\n1,M4,finish\n");
  EXPECT_THAT(error_of([&] {
                Drive(plant(R"({"replay": "log.csv",)" + text.substr(1), {}, scratch.path()));
              }),
              HasSubstr("has no event 'M4 finish'"));
}

TEST(Plant, SavesWhatItLoaded) {
  const Scratch scratch;
  plant(workshop)->save(scratch.path() / "saved.json");
  EXPECT_TRUE(Json::parse(read_file(scratch.path() / "saved.json")).contains("classes"));
  EXPECT_EQ(Drive(twin::open_plant(scratch.path() / "saved.json")).to(500).findings().dump(),
            Drive(plant(workshop)).to(500).findings().dump());
}

TEST(Plant, RunsCustomBehaviour) {
  struct Learner : twin::Behaviour {
    std::optional<double> time(const twin::Visit& visit) override {
      return 1 / (1 + visit.get("skill"));
    }
    void on_done(const twin::Visit& visit) override { visit.set("skill", visit.get("skill") + 1); }
    std::optional<int> route(const twin::Visit& visit) override {
      return visit.get("part.id") > 3 ? 2 : 1;
    }
  };
  Drive run(
      plant(line_with(R"({"variables": {"skill": 0}, "links": [["In", "M", "Out"], ["M", "Late"]],
      "objects": {"In": {"arrivals": 4}, "M": {"behaviour": "learner"}, "Late": {"class": "Sink"}}})"),
            {{"learner", [] { return std::make_shared<Learner>(); }}}));
  const auto objects = Drive(run.to(1.2)).to(10).findings()["objects"];
  EXPECT_EQ(objects["Out"]["entered"], 3);
  EXPECT_NEAR(objects["Late"]["last_time"], 1 + 1 / 2.0 + 1 / 3.0 + 1 / 4.0, 1e-12);
}

/// The example's line, over a stand-in for the oven: a heat balance with the same inputs.
class ForgingLine : public testing::Test {
 protected:
  ForgingLine() {
    const std::vector<Input> inputs{
        {"diameter", 0.095, 0.11}, {"entry_temperature", 0, 150}, {"speed", 0.036, 0.046}};
    save_surrogate(scratch.path() / "oven.fcast", inputs, "exit_core", 40,
                   [](auto x) { return x[1] + 0.478 / (x[0] * x[0] * x[2]); });
    model = Json::parse(read_file(source_path("examples/forging-line.json")));
    model["horizon"] = 30'000;
    auto& call = model["objects"]["Oven"]["artifact"];
    for (int zone = 1; zone <= 5; ++zone) call["inputs"].erase(fmt::format("power{}", zone));
    Store(scratch.path()).publish("oven", "key", load_artifact(scratch.path() / "oven.fcast"));
  }

  [[nodiscard]] twin::Plant line() const {
    return twin::Plant(std::make_shared<twin::Sources>(
        model.dump(), source_path("examples/forging-line.json"), scratch.path()));
  }

  Scratch scratch;
  Json model;
};

TEST_F(ForgingLine, AsksTheOvenAboutEveryBarAndRespectsItsRefusal) {
  const auto rate = [&](const Values& inputs, const char* output) -> double {
    return ensemble(line(), "{}", inputs)["outputs"][output]["mean"];
  };
  EXPECT_EQ(rate({}, "refused"), 0);
  // A third of the bars are cranks, which at this speed are all too cold, or at the next unknown.
  EXPECT_NEAR(rate({{"speed3", 0.045}, {"cools_in", 1e9}}, "cold"), 1200 * 0.0415, 5);
  EXPECT_NEAR(rate({{"speed3", 0.047}}, "refused"), 1200 * 0.042, 5);

  model["objects"]["Oven"]["artifact"].erase("on_refusal");
  model["objects"]["Oven"]["route"] = 1;
  const auto stopped = ensemble(line(), "{}", {{"speed3", 0.047}});
  EXPECT_EQ(stopped["status"], "refused");
  EXPECT_THAT(stopped["reason"].get<std::string>(),
              AllOf(HasSubstr("part 121 at 'Oven'"), HasSubstr("speed")));
}

TEST_F(ForgingLine, HasABetterScheduleThanItsFirst) {
  const auto forge = line();
  const auto profit = [&](const Values& schedule) -> double {
    return ensemble(forge, R"({"replications": 2})", schedule)["outputs"]["profit"]["mean"];
  };
  Values best;
  const std::vector speeds{0.036, 0.038, 0.04, 0.042, 0.044, 0.046};
  for (const auto& [name, choices] :
       std::map<std::string, std::vector<double>>{{"batch", {20, 60, 120, 240}},
                                                  {"speed1", speeds},
                                                  {"speed2", speeds},
                                                  {"speed3", speeds}})
    best[name] = *std::ranges::max_element(choices, {}, [&, key = name](double choice) {
      auto trial = best;
      trial[key] = choice;
      return profit(trial);
    });
  // Judged on other random numbers than those it was chosen on.
  std::vector scenarios{scenario_with({}), scenario_with(best)};
  scenarios[0].seed = scenarios[1].seed = 2;
  const auto gain =
      twin::run_ensemble(forge, scenarios, Json::object())["scenarios"][0]["differences"]["profit"];
  EXPECT_GT(gain["mean"], gain["half_width"]);
}

}  // namespace
}  // namespace fieldcast::test
