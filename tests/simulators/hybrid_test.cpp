#include <cmath>

#include "tests/simulators/systems.hpp"

namespace fieldcast::test {
namespace {

TEST(Hybrid, LocatesATrip) {
  const auto trip = oil_with(R"(modes = { running = {}, tripped = { variables = { P = 0 } } }
                                transitions = [{ to = "tripped", when = "T > 50" }])");
  for (const auto& solver : {twin::Solver{}, {"stiff", 0, 1e-12}, {"rk4", 10}}) {
    Drive run(equations(trip), {}, solver);
    EXPECT_NEAR(run.to(3600)["T"], 24.562716, 5e-7) << solver.method;
    EXPECT_NEAR(run.findings()["switches"][0]["time"], 1386.2944, 6e-5);
    EXPECT_EQ(run.model->state().mode, "tripped");
  }
}

TEST(Hybrid, FollowsAFanWithHysteresisThroughADay) {
  Drive run(equations(fan), {}, {"adaptive", 0, 1e-12});
  EXPECT_NEAR(run.to(86400)["T"], 49.135195, 5e-7);
  const auto switches = run.findings()["switches"];
  ASSERT_EQ(switches.size(), 114);
  EXPECT_NEAR(switches[0]["time"], 1386.2944, 5e-5);
  EXPECT_NEAR(switches[1]["time"], 1504.0774, 5e-5);
  EXPECT_NEAR(switches[2]["time"], 2890.3718, 5e-5);
  EXPECT_NEAR(switches[113]["time"], 85732.412, 5e-4);
}

TEST(Hybrid, NamesChatteringWhichADwellTimeCures) {
  for (const auto& solver : {twin::Solver{}, {"stiff"}, {"euler", 1}})
    EXPECT_THAT(error_of([&] {
                  Drive(equations(fan), {{"off", 50}}, solver).to(86400);
                }),
                AllOf(HasSubstr("chattering at time 138"), HasSubstr("'on' with 'off'")));
  const auto switches =
      Drive(equations(fan), {{"off", 50}, {"least", 60}}).to(5000).findings()["switches"];
  EXPECT_NEAR(switches[1]["time"].get<double>() - switches[0]["time"].get<double>(), 60, 1e-9);
}

TEST(Hybrid, ResetsAStateAtEachBounceUntilTheBouncesPileUp) {
  Drive ball(equations(R"(
    states = { h = { initial = 5, rate = "v" }, v = { initial = 0, rate = -10 } }
    transitions = [{ name = "bounce", when = "h < 0", reset = { v = "-0.5 * v" } }])"));
  EXPECT_NEAR(ball.to(2.25)["h"], 5.0 / 16, 1e-9);
  EXPECT_EQ(ball.findings()["restarts"], 2);
  EXPECT_THAT(error_of([&] { ball.to(10); }), HasSubstr("chattering at time 3: 'bounce'"));
}

TEST(Hybrid, SearchesOnlyForSwitchesThatAStateCauses) {
  const auto counts = [](Drive run, double horizon) {
    const auto findings = run.to(horizon).findings();
    return std::pair<int, int>(findings["restarts"], findings["searches"]);
  };
  EXPECT_EQ(counts(Drive(example("turbine.toml")), 3600), std::pair(5, 1));
  EXPECT_EQ(counts(Drive(example("turbine.toml"), {{"reset_at", 3000}}), 3600), std::pair(6, 1));
  EXPECT_EQ(counts(Drive(example("printer.toml")), 14400), std::pair(167, 161));

  // At fifteen steps each, those restarts would add 2505 steps, or 17.4%. Here each adds at most
  // one.
  Drive print(example("printer.toml"), {}, {"rk4", 1});
  EXPECT_NEAR(print.to(14400)["printed"], 0.005 * (14400 - 856 * std::log(80.0 / 38) - 1500), 1e-8);
  EXPECT_EQ(print.findings()["restarts"], 167);
  EXPECT_LE(print.model->steps(), 14400 + 167);
}

TEST(Hybrid, ObeysACommandThatComesAsAnInput) {
  Drive run(equations(fan));
  run.to(100).set("on", 40).set("off", 30).to(200);
  EXPECT_EQ(run.findings()["switches"][0]["time"], 100);
  EXPECT_EQ(run.findings()["searches"], 0);
}

}  // namespace
}  // namespace fieldcast::test
