#include <cmath>

#include "tests/simulators/models.hpp"
#include "twin/catalogue.hpp"
#include "twin/ensemble/checks.hpp"

namespace fieldcast::test {
namespace {

const std::string rotor_and_oil = R"~(
  [states]
  w = { initial = 1.7, rate = "(1.5e6 - 498000 * w^2) / 6e6" }
  T = { initial = 48, rate = "(40000 - 1000 * (T - 12)) / 2e6" })~";

double exact_speed(double t) {
  const double s = std::sqrt(1.5e6 / 498000);
  return s * std::tanh(498000 * s * t / 6e6 + std::atanh(1.7 / s));
}

Drive turbine(const twin::Solver& solver) { return Drive(equations(rotor_and_oil), {}, solver); }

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

// Robertson's reaction, with the figures of Hairer and Wanner's test set.
const std::string robertson = R"~(
  solver = { absolute_tolerance = 1e-14 }
  [states]
  a = { initial = 1, rate = "-0.04 * a + 1e4 * b * c" }
  b = { initial = 0, rate = "0.04 * a - 1e4 * b * c - 3e7 * b^2" }
  [variables]
  c = { zero = "a + b + c - 1" }
  [outputs]
  a = "a"
  c = "c")~";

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

TEST(Formula, GivesWhatTheParserOfStudiesGives) {
  RandomStream random(1, "formulas");
  const std::function<std::string(int)> grow = [&](int depth) -> std::string {
    const std::array leaves{"a", "b", "2.5", "a^2", "b^3", "a^4", "3*b+1"};
    const std::array forms{"({}+{})",   "({}-{})",         "{}*{}",
                           "({})/({})", "(-({})+sin({}))", "({}<1?a:{})"};
    if (depth == 0 || random.uniform() < 0.2) return leaves[random.below(leaves.size())];
    const auto left = grow(depth - 1);
    return fmt::format(fmt::runtime(forms[random.below(depth == 4 ? 6 : 5)]), left,
                       grow(depth - 1));
  };
  const std::vector<Input> inputs{{"a", 0, 2, 0.7}, {"b", 0, 2, 1.3}};
  twin::Scope scope;
  for (const auto& input : inputs) scope.define(input.name, {}) = input.nominal;
  for (int trial = 0; trial < 500; ++trial) {
    const auto text = grow(4);
    if (const double value = twin::Formula(text, {}, scope)(); std::isfinite(value))
      ASSERT_EQ(value, Expression(text, inputs, {})(nominal_values(inputs))) << text;
    else
      ASSERT_THROW(Expression(text, inputs, {})(nominal_values(inputs)), InputError) << text;
  }
}

TEST(Adaptive, DoesNotStepOverAPulse) {
  for (const auto* method : {"adaptive", "stiff"})
    EXPECT_NEAR(Drive(equations(R"(states.y = { initial = 0, rate = "t > 1000 && t < 1000.5" })"),
                      {}, {method})
                    .to(1e5)["y"],
                0.5, 1e-7)
        << method;
}

TEST(Algebra, SolvesLoopsAndConstraintsFromTheFirstInstant) {
  // A capacitor drains through a resistor and a diode, whose current is implicit.
  Drive run(equations(R"~(
    states.v = { initial = 5, rate = "-i / 1e-3" }
    outputs = { v = "v", i = "i", x = "x" }
    [variables]
    i = { zero = "1e-12 * (exp((v - 100 * i) / 0.025) - 1) - i", guess = 0.04 }
    x = "cos(y)"
    y = "x")~"));
  EXPECT_NEAR(run["x"], 0.7390851332151607, 1e-14);
  const double first = run["i"];
  EXPECT_NEAR(100 * first + 0.025 * std::log1p(first / 1e-12), 5, 1e-12);
  // dv = (R + Vt / i) di, which integrates in closed form.
  const double last = run.to(0.2)["i"];
  EXPECT_NEAR(1e-3 * (100 * std::log(first / last) + 0.025 * (1 / last - 1 / first)), 0.2, 1e-8);
}

TEST(Algebra, NamesWhatCannotBeSolved) {
  const auto failure = [](const std::string& text) {
    return error_of([&] { Drive(equations(text)).to(5); });
  };
  EXPECT_THAT(failure(R"(states.x = { initial = 1, rate = "f" }
                         variables.f = { zero = "x - 2" })"),
              HasSubstr("the equations for 'f' do not fix them"));
  EXPECT_THAT(failure(R"(states.x = { initial = 1, rate = "x^2" })"),
              HasSubstr("breaks down at time 1"));
  EXPECT_THAT(failure(R"~(states.x = { initial = -1, rate = "sqrt(x)" })~"),
              HasSubstr("the rate of 'x' is"));
  EXPECT_THAT(failure(R"(horizon = 5
                         states.x = { initial = 1, rate = "x > 0 ? -1 : 1" })"),
              HasSubstr("chattering"));
}

std::string oil_with(const std::string& rest) {
  return R"~(
    parameters = { on = 50, off = 48, least = 0 }
    states.T = { initial = 48, rate = "(P - k * (T - 12)) / 2e6" }
    variables = { P = 40000, k = 1000 }
  )~" + rest;
}

const std::string fan = oil_with(R"(
    modes = { still = {}, fan = { variables = { k = 2000 } } }
    transitions = [{ name = "on", to = "fan", when = "T > on", dwell = "least" },
                   { name = "off", to = "still", when = "T < off", dwell = "least" }])");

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

TEST(Lumped, GoesOnAlikeWhetherPausedOrCopied) {
  for (const auto& text : {fan, robertson})
    for (const auto& solver : {twin::Solver{}, {"stiff"}, {"implicit_euler", 7}}) {
      const auto fresh = [&] { return Drive(equations("horizon = 4000\n" + text), {}, solver); };
      const auto whole = fresh().to(4000).model->state().values;
      auto paused = fresh();
      for (double t = 0.1; t < 2000; t *= 1.7)
        paused.to(t)[paused.model->description().outputs[0].name];
      Drive copy(paused);
      EXPECT_EQ(paused.to(4000).model->state().values, whole) << solver.method;
      EXPECT_EQ(copy.to(4000).model->state().values, whole) << solver.method;
    }
}

TEST(Lumped, RestartsFromAStateWithItsModeAndItsPendingDelay) {
  Drive first(example("printer.toml"));
  const auto state = first.to(3700).model->state();
  EXPECT_EQ(state.mode, "paused");
  Drive second(example("printer.toml"));
  second.model->set_state(state);
  EXPECT_NEAR(second.to(14400)["printed"], first.to(14400)["printed"], 1e-9);
  EXPECT_NEAR(second["bed"], first["bed"], 1e-5);
  EXPECT_THAT(error_of([&] {
                second.model->set_state({0, "pasued", state.values});
              }),
              HasSubstr("Did you mean 'paused'?"));
}

TEST(Battery, MatchesItsExactResponseAndEulersKnownError) {
  Drive exact(example("battery-cell.toml"));
  Drive euler(example("battery-cell.toml"), {}, {"euler", 3});
  double worst = 0;
  for (int t = 3; t <= 600; t += 3) {
    worst = std::max(worst, std::abs(euler.to(t)["V"] - exact.to(t)["V"]));
    EXPECT_NEAR(exact["z"], 1 - t / 3600.0, 1e-12);
    if (t != 30) continue;
    EXPECT_NEAR(exact["V"], 28.44543e-3, 5e-9);
    EXPECT_NEAR(euler["V"], 29.30947e-3, 5e-9);
  }
  EXPECT_NEAR(worst, 0.864e-3, 5e-7);
  EXPECT_NEAR(exact.findings()["stiffness"]["step_limits"]["euler"], 60, 1e-4);
  EXPECT_THAT(error_of([] {
                Drive(example("battery-cell.toml"), {}, {"euler", 61}).to(600);
              }),
              HasSubstr("below 60"));
}

TEST(Pot, TakesEachPeriodsDose) {
  Drive pot(example("pot.toml"));
  double t = 0;
  for (const auto& [dose, moisture] : {std::pair(0, 28.5), {40, 29.0}, {0, 27.5}, {60, 29.0}})
    EXPECT_NEAR(pot.set("dose", dose).to(t += 6)["moisture"], moisture, 1e-12);
  EXPECT_EQ(pot.to(180 * 24)["periods"], 720);
}

TEST(Lumped, AveragesOnlyAfterItsWarmUp) {
  Drive run(equations(R"(warm_up = 4
    outputs.late = { mean = "t^2" })"));
  EXPECT_NEAR(run.to(10)["late"], (1000 - 64) / 18.0, 1e-9);
}

TEST(Lumped, StopsWhereAnArtifactRefuses) {
  const Scratch scratch;
  save_surrogate(scratch.path() / "gain.fcast", {{"level", 0, 2}}, "gain", 20,
                 [](auto x) { return 1 + x[0]; });
  const auto text = R"(
    states.x = { initial = 0.5, rate = "pump.gain" }
    artifacts.pump = { use = "gain.fcast", inputs = { level = "x" } })";
  for (const auto& solver : {twin::Solver{}, {"stiff"}, {"rk4", 1e-3}}) {
    Drive run(equations(text, scratch.path()), {}, solver);
    EXPECT_NEAR(run.to(0.5)["x"], 1.5 * std::exp(0.5) - 1, 1e-4);
    EXPECT_EQ(run.to(5).quality.status, Status::refused);
    EXPECT_THAT(run.quality.reason, HasSubstr("level"));
    EXPECT_NEAR(run.model->instant(), std::log(2), 2e-3);
  }
}

TEST(Artifact, WithAStateIsSteppedInsideEquationsAndInsideAMachine) {
  const auto folder = source_path("tests/runtime/stored");
  Drive alone(twin::open_model(folder / "format1-modal.fcast"), {{"push", 2000}});
  const double first = alone.to(0.05)["top"];
  const double second = alone.set("push", -500).to(0.1)["top"];

  Drive lumped(equations(R"(period = 0.01
    artifacts.mast = { use = "format1-modal.fcast", inputs = { push = "t < 0.045 ? 2000 : -500" } }
    outputs.top = "mast.top")",
                         folder));
  Drive restored(lumped);
  restored.model->set_state(lumped.to(0.075).model->state());
  EXPECT_NEAR(lumped.to(0.1)["top"], second, 1e-9 * std::abs(second));
  EXPECT_EQ(restored.to(0.1)["top"], lumped["top"]);

  Drive line(
      plant(R"({"variables": {"top": 0}, "outputs": {"top": "top"}, "links": [["In", "Rig", "Out"]],
    "objects": {"In": {"class": "Source"}, "Out": {"class": "Sink", "on_entry": {"top": "part.top"}},
      "Rig": {"class": "Machine", "time": 1,
              "artifact": {"use": "format1-modal.fcast", "inputs": {"push": 2000}, "seconds": 0.05}}}})",
            {}, folder));
  EXPECT_EQ(line.to(3)["top"], first);
}

TEST(Lumped, NamesTheLineAndTheFaultOfABadFile) {
  const auto fault = [](const std::string& text) {
    return error_of([&] { Drive(equations("\n" + text)); });
  };
  EXPECT_THAT(
      fault(R"(states.speed = { initial = 1, rate = "-sped" })"),
      AllOf(HasSubstr("model.toml:2: states.speed.rate"), HasSubstr("Did you mean 'speed'?")));
  EXPECT_THAT(fault(R"(states.x = { initial = 1, rat = "1" })"), HasSubstr("Did you mean 'rate'?"));
  EXPECT_THAT(fault(R"~(states.x = { initial = 1, rate = "normal(0, 1)" })~"),
              HasSubstr("draws a random"));
  EXPECT_THAT(fault(R"~(states.x = { initial = "normal(0, -1)" })~"), HasSubstr("sd above zero"));
  EXPECT_THAT(fault(R"(states.x = { initial = 1, noise = 1 })"), HasSubstr("needs a 'step'"));
  EXPECT_THAT(fault(R"(states.x = { initial = 1, next = "x" })"), HasSubstr("'period' is missing"));
  EXPECT_THAT(error_of([] { turbine({"euler", 1e-12}).to(10); }), HasSubstr("ten billion steps"));
  EXPECT_THAT(fault(R"(transitions = [{ stop = true }])"), HasSubstr("never happens"));
  EXPECT_THAT(error_of([] { static_cast<void>(example("oven.toml")); }), HasSubstr("is a study"));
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
