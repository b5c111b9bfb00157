#include <cmath>

#include "tests/simulators/systems.hpp"
#include "twin/catalogue.hpp"

namespace fieldcast::test {
namespace {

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

TEST(Lumped, WarmsUpFromWhereItStartsAndOnlyOnce) {
  const auto text = R"(warm_up = 4
    outputs.late = { mean = "t" })";
  Drive run(equations(text)), resumed(equations(text));
  run.model->set_state({.instant = 100, .values = {0}});
  resumed.model->set_state(run.to(102).model->state());
  EXPECT_NEAR(run.to(110)["late"], 107, 1e-9);
  EXPECT_NEAR(resumed.to(110)["late"], 107, 1e-9);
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

}  // namespace
}  // namespace fieldcast::test
