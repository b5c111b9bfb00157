#include <cmath>

#include "tests/simulators/systems.hpp"
#include "twin/ensemble/checks.hpp"

namespace fieldcast::test {
namespace {

double exact_speed(double t) {
  const double s = std::sqrt(1.5e6 / 498000);
  return s * std::tanh(498000 * s * t / 6e6 + std::atanh(1.7 / s));
}

TEST(Turbine, MatchesItsExactSolutionByEitherAdaptiveMethod) {
  for (const auto* method : {"adaptive", "stiff"}) {
    Drive run(example("turbine.toml"), {}, {method, 0, 1e-10});
    EXPECT_NEAR(run.to(5)["w"], 1.7270463, 5e-8);
    EXPECT_NEAR(run.to(10)["w"], 1.7335136, 5e-8);
    EXPECT_NEAR(run.to(600)["w"], 1.7355253, 5e-8);
    EXPECT_NEAR(run["T"], 49.036727, 5e-7);
  }
}

TEST(Turbine, ReportsItsTimeConstantsAndStepLimits) {
  const auto stiffness = turbine({}).to(600).findings()["stiffness"];
  EXPECT_NEAR(stiffness["time_constants"][0], 3.47105, 5e-6);
  EXPECT_NEAR(stiffness["time_constants"][1], 2000, 1e-3);
  EXPECT_NEAR(stiffness["step_limits"]["euler"], 6.942, 5e-4);
  EXPECT_NEAR(stiffness["step_limits"]["heun"], 6.942, 5e-4);
  EXPECT_NEAR(stiffness["step_limits"]["rk4"], 9.668, 5e-4);
}

TEST(Turbine, GivesTheKnownFiguresOfEachFixedStep) {
  auto fine = turbine({"euler", 1});
  EXPECT_NEAR(fine.to(600)["w"], 1.7355253, 5e-8);
  EXPECT_NEAR(fine["T"], 49.036949, 5e-7);
  EXPECT_EQ(fine.findings()["evaluations"], 600);
  auto coarse = turbine({"euler", 6});
  EXPECT_NEAR(coarse.to(600)["w"], 1.7355253, 5e-8);
  EXPECT_NEAR(coarse["T"], 49.038063, 5e-7);
  auto implicit = turbine({"implicit_euler", 600});
  EXPECT_NEAR(implicit.to(600)["w"], 1.7353210, 5e-8);
  EXPECT_NEAR(implicit["T"], 48.923077, 5e-7);
}

TEST(Turbine, ConvergesAtEachMethodsOrder) {
  const Values ratios{{"euler", 1.99}, {"implicit_euler", 2.00}, {"heun", 4.24}, {"rk4", 16.99}};
  for (const auto& entry : ratios) {
    const auto error = [&](double step) {
      return turbine({entry.first, step}).to(10)["w"] - exact_speed(10);
    };
    EXPECT_NEAR(error(0.5) / error(0.25), entry.second, 0.005) << entry.first;
  }
}

TEST(Turbine, RefusesAStepBeyondTheStabilityBoundWhichWouldGiveNonsense) {
  for (const auto& solver : {twin::Solver{"euler", 7.5}, {"euler", 600}, {"heun", 7}, {"rk4", 9.8}})
    EXPECT_THAT(error_of([&] { turbine(solver).to(600); }), HasSubstr("is unstable"))
        << solver.method;
  EXPECT_NEAR(turbine({"rk4", 9.5}).to(6000)["w"], 1.7355253, 5e-8);

  twin::Sources sources(rotor_and_oil, "model.toml");
  twin::Scope scope;
  twin::Equations rates(Section::parse(sources.text, sources.file), sources, scope);
  const auto unguarded = [&](double step, int steps) {
    const auto euler = twin::make_fixed_step(rates, {"euler", step}, 600, false);
    std::vector<double> y{1.7, 48};
    euler->restart(0, y, true);
    for (int i = 0; i < steps; ++i) EXPECT_TRUE(euler->step(INFINITY));
    euler->interpolate(euler->to, y);
    return y;
  };
  EXPECT_NEAR(unguarded(600, 1)[0], 7.778, 5e-4);
  EXPECT_NEAR(unguarded(600, 1)[1], 49.2, 1e-9);
  EXPECT_NEAR(unguarded(600, 2)[0], -2854.987, 5e-4);
  const double swing = std::abs(unguarded(7.5, 80)[0] - unguarded(7.5, 79)[0]);
  EXPECT_TRUE(swing > 0.1 && swing < 2) << swing;
}

TEST(FixedStep, NoticesEquationsThatStiffenOnTheWayOrNeverDecay) {
  const auto stiffening = R"~(states.y = { initial = 1, rate = "-t * (y - 1 - sin(t))" })~";
  EXPECT_THAT(error_of([&] {
                Drive(equations(stiffening), {}, {"euler", 0.1}).to(25);
              }),
              HasSubstr("unstable: at time 2"));
  const auto swing = R"(horizon = 100
    states = { x = { initial = 1, rate = "v" }, v = { initial = 0, rate = "-x" } })";
  EXPECT_THAT(error_of([&] {
                Drive(equations(swing), {}, {"euler", 0.1}).to(100);
              }),
              HasSubstr("unstable"));
  EXPECT_NEAR(Drive(equations(swing), {}, {"heun", 0.01}).to(100)["x"], std::cos(100), 2e-3);
}

TEST(Adaptive, TurnsImplicitForStiffEquationsWithAConstraint) {
  Drive run(equations(robertson));
  EXPECT_NEAR(run.to(40)["a"], 0.7158270687, 1e-7);
  EXPECT_NEAR(run["c"], 0.2841637457, 1e-7);
  EXPECT_TRUE(run.findings()["stiffness"]["implicit"]);
  EXPECT_LT(run.model->steps(), 1500);
}

TEST(Adaptive, FollowsAStiffForcedSolutionBetweenItsStepsWithFewStatesOrMany) {
  for (const int states : {1, 20}) {
    std::string text;
    for (int i = 1; i <= states; ++i)
      text +=
          fmt::format(
              R"~(states.y{0} = {{ initial = 0, rate = "-{0}e5 * (y{0} - sin(t)) + cos(t)" }})~",
              i) +
          "\n";
    Drive run(equations("horizon = 10\n" + text), {}, {"", 0, 1e-7, 1e-9});
    for (int i = 1; i < 100; ++i) ASSERT_NEAR(run.to(0.1 * i)["y1"], std::sin(0.1 * i), 2e-6) << i;
    EXPECT_EQ(Drive(run).to(10)["y1"], run.to(10)["y1"]);
    EXPECT_LT(run.model->steps(), 3000);
  }
}

TEST(Stiff, TakesTheJacobianOfALongRodInAFewEvaluations) {
  // Half a sine wave between cold ends keeps its shape. The flows stand between the states.
  constexpr int cells = 999;
  const double angle = std::acos(-1) / (cells + 1);
  std::string text = "parameters = { T0 = 0, T1000 = 0 }\nvariables.q0 = '1e5 * (T0 - T1)'\n";
  for (int i = 1; i <= cells; ++i)
    text += fmt::format(
        "states.T{0} = {{ initial = {3}, rate = 'q{1} - q{0}' }}\n"
        "variables.q{0} = '1e5 * (T{0} - T{2})'\n",
        i, i - 1, i + 1, std::sin(angle * i));
  Drive run(equations(text), {}, {"stiff"});
  EXPECT_NEAR(run.to(2)["T500"], std::exp(-2 * 2e5 * (1 - std::cos(angle))), 1e-7);
  EXPECT_LT(run.findings()["evaluations"], cells);
  EXPECT_EQ(Drive(run).to(3)["T500"], run.to(3)["T500"]);
}

TEST(Adaptive, DoesNotStepOverAPulse) {
  for (const auto* method : {"adaptive", "stiff"})
    EXPECT_NEAR(Drive(equations(R"(states.y = { initial = 0, rate = "t > 1000 && t < 1000.5" })"),
                      {}, {method})
                    .to(1e5)["y"],
                0.5, 1e-7)
        << method;
}

TEST(Checks, PassAFineStepAndCatchACoarseOne) {
  const auto pendulum = equations(R"~(horizon = 20
    states = { x = { initial = 1, rate = "v" }, v = { initial = 0, rate = "-sin(x)" } }
    outputs = { x = "x", energy = "v^2 / 2 - cos(x)" })~");
  const auto failed = [&](const twin::Solver& solver) {
    std::set<std::string> kinds;
    const auto checks = twin::run_checks(*pendulum, {.solver = solver}, {.conserved = {"energy"}});
    EXPECT_EQ(checks.size(), 5);
    for (const auto& check : checks)
      if (!check.passed()) kinds.insert(check.kind);
    return kinds;
  };
  EXPECT_THAT(failed({}), testing::IsEmpty());
  EXPECT_THAT(failed({"rk4", 0.05}), testing::IsEmpty());
  EXPECT_THAT(failed({"implicit_euler", 0.05}), testing::ElementsAre("conserve", "refine", "swap"));
}

}  // namespace
}  // namespace fieldcast::test
