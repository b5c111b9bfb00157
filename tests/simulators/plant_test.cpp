#include "tests/simulators/lines.hpp"

namespace fieldcast::test {
namespace {

std::string fault_of(const std::string& changes) {
  return error_of([&] { statistics_at(1000, changes); });
}

TEST(Plant, IncludesItsHorizonAndReportsUnfinishedWork) {
  Drive run(plant(line_with(R"({"objects": {"In": {"interval": 0.5, "first": 0}}})")));
  EXPECT_EQ(run.to(9.99).findings()["objects"]["Out"]["entered"], 9);
  EXPECT_EQ(run.to(10).findings()["objects"]["Out"]["entered"], 10);
  EXPECT_EQ(run.findings()["unfinished"], 11);
}

TEST(Plant, WarmsUpFromWhereItStartsAndOnlyOnce) {
  const auto text = line_with(R"({"warm_up": 4.5})");
  Drive run(plant(text)), resumed(plant(text));
  run.model->set_state({.instant = 100});
  resumed.model->set_state(run.to(102).model->state());
  EXPECT_EQ(run.to(110).findings()["objects"]["Out"]["entered"], 6);
  EXPECT_EQ(resumed.to(110).findings()["objects"]["Out"]["entered"], 6);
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
const std::string context = R"~({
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
    Drive whole(plant(context), {}, solver);
    const auto expected = whole.to(2000).findings().dump();
    EXPECT_GT(whole["made"], 500);
    whole.model->start(whole.inputs, {}, solver);
    EXPECT_EQ(whole.to(2000).findings().dump(), expected);

    auto watched = plant(context);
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
  run.model->set_state(
      {.instant = 100, .detail = twin::Detail::parse(R"({"objects": {"Q": {"parts": 3},
    "M": {"servers": [{"part": {}, "remaining": 0.25, "repair": {"due": 110}}]}}})")});
  const auto objects = run.to(200).findings()["objects"];
  EXPECT_EQ(objects["Out"]["entered"], 4);
  EXPECT_EQ(objects["Out"]["last_time"], 113.25);
  EXPECT_NEAR(objects["M"]["failed"], 0.1, 1e-12);
  EXPECT_THAT(
      error_of([&] {
        run.model->set_state({.detail = twin::Detail::parse(R"({"objects": {"Q": {"part": 3}}})")});
      }),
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
  plant(context)->save(scratch.path() / "saved.json");
  EXPECT_TRUE(Json::parse(read_file(scratch.path() / "saved.json")).contains("classes"));
  EXPECT_EQ(Drive(twin::open_plant(scratch.path() / "saved.json")).to(500).findings().dump(),
            Drive(plant(context)).to(500).findings().dump());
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

}  // namespace
}  // namespace fieldcast::test
