#include "tests/twin/tank.hpp"
#include "twin/modes/sizing.hpp"

namespace fieldcast::test {
namespace {

class Pacing : public TankTest {
 protected:
  Pacing() { services.clock = tank.clock = &clock; }

  /// A hundred cycles of a second each.
  Json paced(const std::string& more = "") {
    return run(R"({"horizon": 100, "every": 1, "pace": 1)" + more + "}");
  }

  BenchClock clock;
};

TEST_F(Pacing, HoldsEachCycleToTheWallClock) {
  tank.cost = [](double) { return 0.01; };
  const auto timing = run(R"({"horizon": 100, "every": 1, "pace": 4})")["timing"];
  EXPECT_NEAR(clock.time, 25.01, 1e-9);
  EXPECT_EQ(timing["overruns"], 0);
  EXPECT_NEAR(timing["lag"]["worst"], 0.01, 1e-9);
}

TEST_F(Pacing, FallsBehindRaisesTheLearnedAlarmAndCatchesUp) {
  // Five cycles of 3 s leave it 10 s behind, which cycles of 0.2 s make up in 13.
  tank.cost = [](double instant) { return instant >= 50 && instant < 55 ? 3 : 0.2; };
  const auto result = paced();
  const auto& timing = result["timing"];
  EXPECT_NEAR(timing["alarm_threshold"], 0.6, 1e-9);
  EXPECT_NEAR(timing["lag"]["worst"], 11, 1e-9);
  EXPECT_EQ(timing["overruns"], 4 + 13);
  EXPECT_EQ(timing["catch_ups"], 1);
  EXPECT_NEAR(timing["longest_catch_up"], 14 + 13 * 0.2, 1e-9);
  EXPECT_EQ(timing["alarms"], 1);
  EXPECT_THAT(notes, HasSubstr("alarm"));
  EXPECT_EQ(result["cycles"]["ok"], 101);
}

TEST_F(Pacing, RaisesTheAlarmIfItNeverKeptPace) {
  tank.cost = [](double) { return 2; };
  const auto timing = paced()["timing"];
  EXPECT_EQ(timing["alarms"], 1);
  EXPECT_EQ(timing["behind"], true);
}

TEST_F(Pacing, ShortensTheForecastWhileItMustAndThenRestoresIt) {
  tank.cost = [this](double) { return clock.time > 20 && clock.time < 50 ? 0.1 : 0.001; };
  const auto result = paced(R"(, "ahead": 32, "overrun": "shorten")");
  std::map<double, double> ahead;
  for (const auto& record : records) ahead[record.issued] = record.as_of - record.issued;
  EXPECT_EQ(ahead[10], 32);
  EXPECT_LE(ahead[45], 8);
  EXPECT_EQ(ahead[100], 32);
  EXPECT_EQ(result["timing"]["behind"], false);
}

TEST_F(Pacing, CoarsensTheModelUntilItKeepsPace) {
  tank.cost = [](double) { return 3; };
  const auto result = paced(R"(, "overrun": "coarsen")");
  EXPECT_EQ(result["timing"]["behind"], false);
  EXPECT_THAT(result["reason"].dump(), HasSubstr("coarsened"));
}

TEST_F(Pacing, DropsCyclesButNeverThoseOfAnAccumulator) {
  tank.cost = [](double instant) { return instant == 50 ? 4.5 : 0.01; };
  const auto result = paced(R"(, "overrun": "drop")");
  EXPECT_EQ(result["cycles"]["dropped"], 4);
  EXPECT_EQ(records.at(52).quality, Status::refused);
  EXPECT_EQ(records.at(56).quality, Status::ok);
  tank.about.accumulates = true;
  EXPECT_THAT(error_of([&] { paced(R"(, "overrun": "drop")"); }), HasSubstr("sums up its history"));
}

TEST_F(Pacing, IsReproducedWithoutAClock) {
  tank.noise = 1;
  tank.cost = [](double instant) { return instant == 50 ? 4.5 : 0.01; };
  const auto before = paced(R"(, "overrun": "drop")")["provenance"];
  tank.clock = nullptr;
  const double ended = clock.time;
  const auto after = twin::run(tank, before["request"], services, &before)["provenance"];
  EXPECT_EQ(after["records_digest"], before["records_digest"]);
  EXPECT_EQ(clock.time, ended);
}

TEST(Pacer, DoesNotBlameTheTwinForALateSource) {
  BenchClock clock;
  twin::Pacer pacer(1, clock, {});
  for (int instant = 0; instant < 10; ++instant) {
    clock.wait_until(instant + (instant > 3 ? 60 : 0));
    EXPECT_FALSE(pacer.begin(instant, true)) << instant;
    clock.time += 0.1;
    pacer.end();
  }
}

TEST(Sizing, CountsTheScenariosThatFit) {
  EXPECT_EQ(twin::size_for({600, 1, 300}).longest_horizon, 50 * 3600);
  EXPECT_NEAR(twin::size_for({1e6, 30 * 365 * 86400.0, 1}).seconds_per_scenario, 946, 0.5);
  EXPECT_EQ(twin::size_for({1 / 1.2e-3, 600, 30}).scenarios_that_fit, 41);
  EXPECT_EQ(twin::size_for({2500, 600, 30, 0.25}).scenarios_that_fit, 123);
  EXPECT_EQ(twin::size_for({10, 1, 0.3}).scenarios_that_fit, 3);
}

TEST(Sizing, PricesACampaign) {
  const auto grid = twin::campaign_cost(3125, 4 * 3600, 1, 64);
  EXPECT_EQ(grid.core_hours, 12500);
  EXPECT_NEAR(grid.days, 8.14, 0.005);
  const double oven = twin::size_for({0.2, 8 * 60, 1}).seconds_per_scenario;
  EXPECT_NEAR(twin::campaign_cost(1, oven, 16, 16).core_hours, 10.667, 5e-4);
  EXPECT_NEAR(twin::campaign_cost(390625, oven, 16, 16).core_hours, 4.167e6, 500);
  EXPECT_NEAR(twin::campaign_cost(80, oven, 16, 16).core_hours, 853.3, 0.05);
}

TEST(Sizing, PlacesAModelOnTheSmallestMachineThatKeepsItsBudget) {
  const auto placement = [](double factor, bool is_artifact) {
    return twin::size_for({factor, 60, 1, 0, 1, is_artifact}).placement;
  };
  EXPECT_EQ(placement(1e5, true), "embedded");
  EXPECT_EQ(placement(1e5, false), "edge");
  EXPECT_EQ(placement(100, true), "container");
  EXPECT_EQ(placement(0.2, true), "batch");
}

}  // namespace
}  // namespace fieldcast::test
