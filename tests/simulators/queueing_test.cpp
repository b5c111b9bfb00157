#include "tests/simulators/models.hpp"

// Plant models against the exact results of queueing theory.
namespace fieldcast::test {
namespace {

const std::string twenty = R"({"replications": 20})";

void expect_means(const Json& result, const Values& exact) {
  for (const auto& [name, value] : exact) expect_mean(result, name, value);
}

Json queue_with(const std::string& changes, const std::string& options = twenty) {
  auto model = Json::parse(R"~({
    "horizon": 101000, "warm_up": 1000,
    "objects": {
      "In": {"class": "Source", "interval": "exponential(1 / 0.9)"},
      "Q": {"class": "Buffer"},
      "M": {"class": "Machine", "time": "exponential(1)"},
      "Out": {"class": "Sink"}},
    "links": [["In", "Q", "M", "Out"]],
    "outputs": {"W": "Out.mean_age", "Wq": "Q.mean_stay", "L": "wip", "Lq": "Q.mean_count",
                "busy": "M.working", "down": "M.failed", "waits": "Q.waited",
                "lost": "In.lost_share", "throughput": "Out.throughput"}})~");
  model.merge_patch(Json::parse(changes));
  return ensemble(*plant(model.dump()), options);
}

TEST(Queue, WithOneServer) {
  expect_means(queue_with(R"~({"objects": {"Out": {"percentiles": true}},
                              "outputs": {"late": "Out.percentile(95)"}})~"),
               {{"W", 10}, {"Wq", 9}, {"L", 9}, {"Lq", 8.1}, {"busy", 0.9}, {"late", 29.957}});
}

TEST(Queue, WithThreeServers) {
  expect_means(queue_with(R"~({
      "objects": {"In": {"interval": "exponential(1 / 2.7)"}, "M": {"servers": 3},
                  "Empty": {"class": "Monitor", "value": "M.count == 0"}},
      "outputs": {"empty": "Empty.mean"}, "horizon": 51000})~"),
               {{"waits", 0.817061},
                {"Wq", 2.723537},
                {"Lq", 7.353549},
                {"L", 10.053549},
                {"empty", 0.024907}});
}

TEST(Queue, WithRoomForFive) {
  expect_means(queue_with(R"({"objects": {"In": {"when_blocked": "lose"}, "Q": {"capacity": 4}}})"),
               {{"lost", 0.126023}, {"throughput", 0.786580}, {"L", 2.194782}, {"W", 2.790286}});
}

TEST(Queue, WithOtherServiceTimes) {
  const Values waits{{"1", 4.5},
                     {"uniform(0, 2)", 6},
                     {"exponential(0.5) + exponential(0.5)", 6.75},
                     {"discrete(0, 0.8, 5, 0.2)", 22.5},
                     {"lognormal(1, 2)", 22.5}};
  for (const auto& [time, wait] : waits)
    expect_mean(queue_with(fmt::format(
                    R"({{"horizon": 151000, "objects": {{"M": {{"time": "{}"}}}}}})", time)),
                "Wq", wait);
}

TEST(Queue, OfAMillionCustomersStillHasAScatterOfTwoPercent) {
  EXPECT_NEAR(queue_with(R"({"horizon": 1112111})")["outputs"]["W"]["sd"], 0.2, 0.09);
}

TEST(Line, OfThreeMachinesBlocksAndStarvesAsItsMarkovChainDoes) {
  const auto line = example("three-machines.json");
  for (const auto& row : {std::array{0.0, 0.564103, 2.358974, 0.230769, 0.205128},
                          {1, 0.670466, 3.531798, 0.173178, 0.156356},
                          {2, 0.734017, 4.633484, 0.138418, 0.127566},
                          {5, 0.830759, 7.781668, 0.086557, 0.082684}})
    expect_means(
        ensemble(*line, "{}", {{"places", row[0]}}),
        {{"throughput", row[1]}, {"wip", row[2]}, {"blocked", row[3]}, {"starved", row[4]}});

  const auto slow = ensemble(*line, "{}", {{"time2", 1.25}});
  expect_mean(slow, "throughput", 0.660485);
  EXPECT_EQ(slow["bottleneck"], "M2");
  EXPECT_NEAR(slow["objects"]["M2"]["working"], 0.825606, 0.003);
}

TEST(Line, OfTwoOrFourMachinesWithoutBuffers) {
  for (const auto& [machines, throughput] : {std::pair(2, 2.0 / 3), {4, 0.514775}}) {
    auto model = Json::parse(R"({"horizon": 20100, "warm_up": 100, "links": [["In"]],
      "objects": {"In": {"class": "Source"}, "Out": {"class": "Sink"}}})");
    for (int i = 0; i < machines; ++i) {
      model["objects"][std::to_string(i)] = {{"class", "Machine"}, {"time", "exponential(1)"}};
      model["links"][0].push_back(std::to_string(i));
    }
    model["links"][0].push_back("Out");
    expect_mean(ensemble(*plant(model.dump()), twenty), "Out.throughput", throughput);
  }
}

TEST(Machine, ThatFailsResumesItsWork) {
  const auto with = [](const std::string& interval, const std::string& clock,
                       const std::string& places) {
    return queue_with(
        fmt::format(R"~({{"objects": {{"In": {{"interval": {}}}, "Q": {{"capacity": {}}},
      "M": {{"failures": {{"between": "exponential(90)", "repair": "exponential(10)", "clock": "{}"}}}}}}}})~",
                    interval, places, clock));
  };
  expect_mean(with("null", "working", "1"), "throughput", 0.9);
  const std::string poisson = R"~("exponential(1 / 0.6)")~";
  expect_means(with(poisson, "working", "null"), {{"W", 16.0 / 3}, {"L", 3.2}, {"down", 1.0 / 15}});
  expect_means(with(poisson, "always", "null"), {{"W", 19.0 / 3}, {"L", 3.8}, {"down", 0.1}});
}

TEST(Ring, OfThreeStationsAgreesWithMeanValueAnalysis) {
  const auto ring = plant(R"~({
    "horizon": 40500, "warm_up": 500,
    "parameters": {"N": 1, "t2": 2, "t3": 1.5}, "variables": {"laps": 0, "lap_total": 0},
    "classes": {"Station": {"class": "Frame", "parameters": {"mean": 1}, "entry": "Q", "exit": "M",
      "objects": {"Q": {"class": "Buffer"}, "M": {"class": "Machine", "time": "exponential(mean)"}},
      "links": [["Q", "M"]]}},
    "objects": {
      "S1": {"class": "Station", "objects": {"Q": {"initial": "N", "on_entry": {
        "laps": "laps + (t > 0)", "lap_total": "lap_total + t - part.began", "part.began": "t"}}}},
      "S2": {"class": "Station", "parameters": {"mean": "t2"}},
      "S3": {"like": "S2", "parameters": {"mean": "t3"}}},
    "links": [["S1", "S2", "S3", "S1"]],
    "outputs": {"X": "S1.M.throughput", "lap": "lap_total / laps",
      "L1": "S1.Q.mean_count + S1.M.mean_count", "L2": "S2.Q.mean_count + S2.M.mean_count",
      "L3": "S3.Q.mean_count + S3.M.mean_count"}})~");
  for (const double jobs : {1, 4, 10})
    expect_means(ensemble(*ring, twenty, {{"N", jobs}, {"t2", 1}, {"t3", 1}}),
                 {{"X", jobs / (jobs + 2)}, {"lap", jobs + 2}});
  for (const auto& [jobs, throughput] :
       {std::pair(1, 0.222222), {2, 0.327273}, {3, 0.385965}, {5, 0.445213}, {10, 0.488860}})
    expect_mean(ensemble(*ring, twenty, {{"N", jobs}}), "X", throughput);
  expect_means(ensemble(*ring, twenty, {{"N", 5}}),
               {{"lap", 11.23057}, {"L1", 0.734553}, {"L2", 2.770143}, {"L3", 1.495304}});
}

TEST(Resource, SharedByTwoMachinesMakesThemOneServer) {
  // With arrivals at 0.25 each, the two together are M/M/1 at half load.
  const auto cell = plant(R"~({"horizon": 50500, "warm_up": 500,
    "classes": {"Lane": {"class": "Frame", "exit": "M", "links": [["In", "M"]], "objects": {
      "In": {"class": "Source", "interval": "exponential(4)"},
      "M": {"class": "Machine", "time": "exponential(1)", "needs": {"Operator": 1}}}}},
    "objects": {"Operator": {"class": "Resource"}, "A": {"class": "Lane"}, "B": {"class": "Lane"},
                "Out": {"class": "Sink"}},
    "links": [["A", "Out"], ["B", "Out"]],
    "outputs": {"W": "Out.mean_age", "busy": "Operator.utilisation"}})~");
  const auto result = ensemble(*cell, twenty);
  expect_means(result, {{"W", 2}, {"busy", 0.5}});
  EXPECT_EQ(result["bottleneck"], "Operator");
}

}  // namespace
}  // namespace fieldcast::test
