#include <cmath>

#include "tests/simulators/models.hpp"
#include "twin/catalogue.hpp"
#include "twin/ensemble/statistics.hpp"

namespace fieldcast::test {
namespace {

double width_of(const Json& result, const std::string& output, const std::string& percent = "") {
  const auto& entry = result["outputs"][output];
  if (percent.empty()) return entry["half_width"];
  const auto& point = entry["percentiles"][percent];
  return (point["high"].get<double>() - point["low"].get<double>()) / 2;
}

void expect_points(const Json& result, const Values& exact) {
  for (const auto& [percent, value] : exact)
    EXPECT_NEAR(result["outputs"]["life"]["percentiles"][percent]["value"], value,
                4 / 1.96 * width_of(result, "life", percent));
}

TEST(Bearing, HasItsExactLifeAtAnyStep) {
  const auto model = example("bearing.toml");
  for (const double step : {1.0, 40.0}) {
    const twin::Scenario scenario{.solver = {"euler", step}};
    const auto result = twin::run_ensemble(*model, {&scenario, 1}, {{"replications", 100'000}});
    expect_mean(result, "life", 13.05);
    expect_mean(result, "fails_within_a_year", 0.58755);
    expect_points(result, {{"5", 4.9060}, {"50", 10.8951}, {"95", 24.8280}});
    EXPECT_NEAR(result["outputs"]["life"]["sd"], 6.16497, 0.06);
    EXPECT_EQ(result["status"], "ok");
    const double to_2000 = std::sqrt(50);
    EXPECT_NEAR(width_of(result, "life") * to_2000, 0.270, 0.004);
    EXPECT_NEAR(width_of(result, "life", "5") * to_2000, 0.120, 0.025);
    EXPECT_NEAR(width_of(result, "life", "95") * to_2000, 0.658, 0.14);
  }
}

TEST(Bearing, WouldSeemToLastLongerIfTestedOnlyAtStepEnds) {
  for (const auto& [step, life] : {std::pair(1.0, 13.75), {0.1, 13.18}}) {
    const auto sampled = equations(fmt::format(R"~(horizon = 600
      period = {0}
      parameters.drift = "discrete(0.5, 0.36, 1, 0.53, 2, 0.11)"
      states.wear = {{ initial = 0, next = "wear + drift * {0} + normal(0, 0.5 * sqrt({0}))" }}
      transitions = [{{ when = "wear >= 10", stop = true }}]
      outputs.life = "t")~",
                                               step));
    expect_mean(ensemble(*sampled, R"({"replications": 20000})"), "life", life);
  }
}

TEST(Bearing, SaysWhenTheHorizonCutsLivesShort) {
  const twin::Scenario scenario{.horizon = 12};
  const auto result = twin::run_ensemble(*example("bearing.toml"), {&scenario, 1}, Json::object());
  EXPECT_EQ(result["status"], "uncertain");
  EXPECT_NEAR(result["cut_short"].get<double>() / 2000, 1 - 0.58755, 0.044);
}

TEST(BatteryFade, HasItsExactLifeAndNeedsTheKnownNumbersOfCells) {
  const auto model = example("battery-fade.toml");
  const auto result = ensemble(*model, R"({"replications": 400000})");
  expect_mean(result, "life", 2627.5);
  expect_mean(result, "under_2000", 0.1725);
  expect_points(result, {{"5", 1720.0}, {"50", 2500}, {"95", 3961.6}});
  EXPECT_NEAR(result["outputs"]["life"]["sd"], 722.2, 6);
  const auto cells = [&](const std::string& point) {
    return 4e5 * std::pow(width_of(result, "life", point) / 25, 2);
  };
  EXPECT_NEAR(cells("5"), 3500, 0.3 * 3500);
  EXPECT_NEAR(cells("95"), 42700, 0.3 * 42700);

  const auto sized = ensemble(*model, R"({"replications": 1, "half_width": {"life": 25}})");
  EXPECT_LE(width_of(sized, "life"), 25);
  EXPECT_NEAR(sized["replications"], 3206, 500);
  const auto tail = ensemble(*model, R"({"half_width": {"life.p95": 25}})");
  EXPECT_LE(width_of(tail, "life", "95"), 25);
  EXPECT_NEAR(tail["replications"], 42700, 25000);
  EXPECT_FALSE(ensemble(
      *model, R"({"half_width": {"life": 1}, "most_replications": 5000})")["reached_half_width"]);
}

TEST(Ensemble, IsSizedByTheUsualArithmetic) {
  // These figures take 1.96, where Student's factor is 1.96234 and 1.96593.
  EXPECT_NEAR(twin::half_width(6, 1000) * 1.96 / 1.96234, 0.3719, 5e-5);
  EXPECT_NEAR(twin::half_width(9, 400) * 1.96 / 1.96593, 0.882, 5e-5);
}

TEST(Ensemble, UsesStudentsFactorForFewMembers) {
  EXPECT_NEAR(twin::half_width(std::sqrt(5), 5), 2.776, 5e-4);
  EXPECT_NEAR(twin::half_width(std::sqrt(10), 10), 2.262, 5e-4);
  EXPECT_NEAR(twin::half_width(std::sqrt(30), 30), 2.045, 5e-4);
  EXPECT_TRUE(
      ensemble(*example("bearing.toml"), R"({"replications": 1})")["outputs"]["life"]["half_width"]
          .is_null());
}

TEST(Ensemble, HasIntervalsThatHoldTheTruthNineteenTimesInTwenty) {
  const auto model = equations(R"~(parameters.u = "uniform(0, 1)"
    outputs = { y = "exp(u)", u = "u" })~");
  for (const auto* options :
       {R"({"replications": 200})", R"({"replications": 200, "antithetic": true})",
        R"({"replications": 200, "controls": {"u": 0.5}})",
        R"({"replications": 200, "importance": {"u": 0.3}})"}) {
    int means = 0;
    int medians = 0;
    for (std::uint64_t seed = 0; seed < 400; ++seed) {
      const twin::Scenario scenario{.seed = seed};
      const auto y =
          twin::run_ensemble(*model, {&scenario, 1}, Json::parse(options), 1)["outputs"]["y"];
      means +=
          static_cast<int>(std::abs(y["mean"].get<double>() - std::expm1(1)) <= y["half_width"]);
      const auto& point = y["percentiles"]["50"];
      medians += static_cast<int>(point["low"] <= std::exp(0.5) && std::exp(0.5) <= point["high"]);
    }
    EXPECT_NEAR(means, 380, 16) << options;
    EXPECT_GE(medians, 364) << options;
  }
}

TEST(Ensemble, NarrowsItsIntervalsByMirroringControlsAndImportance) {
  const auto model = equations(R"~(parameters = { u = "uniform(0, 1)", z = "normal(0, 1)" }
    outputs = { y = "exp(u)", u = "u", rare = "z > 5" })~");
  const double plain = width_of(ensemble(*model, R"({"replications": 2000})"), "y");
  for (const auto* options : {R"({"replications": 2000, "antithetic": true})",
                              R"({"replications": 2000, "controls": {"u": 0.5}})"}) {
    const auto result = ensemble(*model, options);
    expect_mean(result, "y", std::expm1(1));
    EXPECT_LT(width_of(result, "y"), plain / 5);
  }
  expect_mean(ensemble(*model, R"({"replications": 20000, "importance": {"z": 5}})"), "rare",
              2.866516e-7);
}

TEST(Ensemble, FindsARareFirstPassageByShiftingTheNoise) {
  const auto walk = equations(R"(horizon = 1
    solver.step = 0.25
    states = { x = { initial = 0, noise = 1 }, hit = { initial = 0 } }
    transitions = [{ when = "x > 4", reset = { hit = 1 }, stop = true }])");
  expect_mean(ensemble(*walk, R"({"replications": 20000, "importance": {"x.noise": 2}})"), "hit",
              std::erfc(4 / std::sqrt(2)));
}

TEST(Ensemble, PairsScenariosOnCommonRandomNumbers) {
  const std::vector scenarios{scenario_with({}), scenario_with({{"limit", 10.5}})};
  const auto result = twin::run_ensemble(*example("bearing.toml"), scenarios, Json::object());
  const auto& change = result["scenarios"][0]["differences"]["life"];
  EXPECT_NEAR(change["mean"], 0.6525, 2 * change["half_width"].get<double>());
  EXPECT_LT(change["half_width"], width_of(result, "life") / 4);
}

TEST(Ensemble, DoesNotDependOnTheThreads) {
  for (const auto* name : {"bearing.toml", "vessel.toml", "three-machines.json"}) {
    const auto model = example(name);
    const auto options = R"({"replications": 30, "antithetic": true})";
    EXPECT_EQ(ensemble(*model, options, {}, 1).dump(), ensemble(*model, options, {}, 5).dump());
  }
}

TEST(Ensemble, DrawsWholeRowsOfAPosteriorAndInputsOfAnArtifact) {
  const Scratch scratch;
  scratch.write("samples.csv", "b,unused,a\n1,0,1\n3,0,3\n");
  const auto model = equations(R"(parameters = { a = 0, b = 0 }
    outputs = { product = "a * b" }
    ensemble = { replications = 2000, posterior = "samples.csv" })",
                               scratch.path());
  expect_mean(ensemble(*model, "{}"), "product", 5);
  expect_mean(ensemble(*model, "{}", {{"a", 10}}), "product", 20);

  save_surrogate(scratch.path() / "square.fcast", {{"x", 0, 1}}, "y", 20,
                 [](auto x) { return x[0] * x[0]; });
  const auto artifact = twin::open_model(scratch.path() / "square.fcast");
  expect_mean(ensemble(*artifact, R"~({"replications": 2000, "draw": {"x": "uniform(0, 1)"}})~"),
              "y", 1.0 / 3);
  const auto beyond =
      ensemble(*artifact, R"~({"replications": 200, "draw": {"x": "uniform(0, 1.1)"}})~");
  EXPECT_EQ(beyond["status"], "refused");
  EXPECT_THAT(beyond["reason"].get<std::string>(), HasSubstr("of 200 replications"));
  EXPECT_TRUE(beyond["outputs"]["y"]["mean"].is_null());
}

TEST(Vessel, WaitsLongerInRougherSeas) {
  const auto model = example("vessel.toml");
  // In a flat calm: an hour to load, the passage, and the mean repair.
  expect_mean(ensemble(*model, "{}", {{"mean_height", 0.1}}), "downtime", 1 + 2 + 12);
  const auto usual = ensemble(*model, R"({"replications": 300})");
  EXPECT_EQ(usual["status"], "ok");
  EXPECT_GT(usual["outputs"]["downtime"]["mean"], 40);
  EXPECT_GT(usual["outputs"]["trips"]["mean"], 1);
}

}  // namespace
}  // namespace fieldcast::test
