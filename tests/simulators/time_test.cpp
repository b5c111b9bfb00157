#include <cmath>
#include <numbers>

#include "tests/simulators/lines.hpp"
#include "twin/ensemble/checks.hpp"

namespace fieldcast::test {
namespace {

std::string integral_of(const std::string& rate, const std::string& rest = "") {
  return fmt::format("horizon = 5000\nstates.q = {{ initial = 0, rate = '{}' }}\n{}", rate, rest);
}

TEST(Pulses, AreNeverSteppedOverByAnyMethod) {
  for (const auto& [model, area] : std::vector<std::pair<std::string, double>>{
           {integral_of("700 < t < 700.25"), 0.25},
           {integral_of("mod(t, 50) < 0.02 ? 3 : 0"), 6},
           {integral_of("17 < phase <= 17 + w",
                        "variables.phase = 'mod(t, 2 * half)'\n"
                        "parameters = { half = 62.5, w = 0.1 }"),
            4},
           {integral_of("t / 40 - floor(t / 40) > 0.999"), 5},
           {integral_of("sin(pi * t / 50) > cos(pi / 1000)"), 5},
           {integral_of("interp(mod(t, 100), 33, 0, 33.01, 10, 33.03, 0)"), 7.5},
           {integral_of("0 < t - last < 0.01",
                        "states.last.initial = -1\ntransitions = [{ after = "
                        "300, reset.last = 't + 7' }]"),
            0.16},
           {integral_of("20 < mod(angle, 100) < 20.5", "states.angle = { initial = 0, rate = 2 }"),
            25}})
    for (const auto& solver : {twin::Solver{}, {"stiff"}, {"rk4", 7}}) {
      // A fixed step ends at what it can foresee. A state's pulse is not among that.
      if (solver.step > 0 && model.find("angle") != std::string::npos) continue;
      EXPECT_NEAR(Drive(equations(model), {}, solver).to(5000)["q"], area, 1e-5 * area)
          << solver.method << "\n"
          << model;
    }
}

TEST(Pulses, AreSeenWhenSmooth) {
  const double area = 0.01 * std::sqrt(std::numbers::pi);
  for (const auto* method : {"adaptive", "stiff"}) {
    const auto total = [&](const std::string& rate) {
      return Drive(equations(integral_of(rate)), {}, {method}).to(5000)["q"];
    };
    EXPECT_NEAR(total("exp(-((mod(t, 500) - 123) / 0.01)^2)"), 10 * area, 1e-6) << method;
    EXPECT_NEAR(total("exp(-(sin(pi * (t - 3) / 1000) * 1e5 / pi)^2)"), 5 * area, 1e-6) << method;
  }
}

TEST(Pulses, SetOffEachTransitionAndSurviveACopy) {
  const auto text = integral_of("mod(t, 9) < 0.1", R"(states.n.initial = 0
    states.x = { initial = 0, rate = 0.5 }
    transitions = [{ when = "5 < mod(t, 10) < 5.001", reset.n = "n + 1" },
                   { when = "3 < mod(x, 50) < 3.001", reset.n = "n + 1" }])");
  for (const auto& solver : {twin::Solver{}, {"stiff"}, {"euler", 4}}) {
    Drive whole(equations(text), {}, solver), paused(equations(text), {}, solver);
    EXPECT_EQ(whole.to(5000)["n"], 550) << solver.method;
    EXPECT_EQ(Drive(paused.to(900.05)).to(5000)["q"], whole["q"]) << solver.method;
  }
}

TEST(Pulses, AreCheckedAgainstTheirTrueArea) {
  const auto checks = twin::run_checks(*equations(integral_of("mod(t, 25) < 0.05")), {}, {});
  ASSERT_EQ(checks.size(), 2);
  for (const auto& check : checks) EXPECT_NEAR(check.other, 10, 1e-6);
}

TEST(DecimalClock, TakesTheSampleAtTheVeryEnd) {
  Drive run(equations("period = 0.7\nstates.n = { initial = 0, next = 'n + (t <= 2.1) + 1' }"));
  EXPECT_EQ(run.to(2.1)["n"], 6);
  EXPECT_EQ(run.to(4.9)["n"], 10);
  EXPECT_EQ(run.model->instant(), 4.9);
}

TEST(DecimalClock, KeepsALineInStepOverManyParts) {
  const auto line = statistics_at(70'000, R"({"objects": {
    "In": {"interval": 0.7, "when_blocked": "lose"}, "M": {"time": 4.9}}})");
  EXPECT_EQ(line["In"]["entered"], 100'000);
  EXPECT_EQ(line["M"]["entered"], 14'286);
  EXPECT_NEAR(line["M"]["utilisation"], 1 - 1e-5, 1e-12);
}

/// Writes a model's whole numbers of seconds in another unit.
struct TimeUnit {
  std::string name;
  double seconds;
  RandomStream random;

  [[nodiscard]] std::string time(double whole) const { return fmt::format("{}", whole / seconds); }
  std::string any(int least, int most) {
    return time(least + static_cast<int>(random.below(most - least + 1)));
  }
  /// Each "<<2,5>>" becomes a random time in that range, and "<<2>>" that very time.
  std::string fill(std::string text) {
    for (std::size_t at = 0; (at = text.find("<<", at)) != std::string::npos;) {
      const auto comma = text.find(',', at), end = text.find(">>", at);
      const int least = std::stoi(text.substr(at + 2));
      text.replace(at, end + 2 - at,
                   any(least, comma < end ? std::stoi(text.substr(comma + 1)) : least));
    }
    return text.replace(text.find("UNIT"), 4, name);
  }
};

template <class Open>
void expect_alike_in_any_unit(const std::string& text, const Open& open, double tolerance,
                              double step = 0) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    std::vector<std::vector<double>> results;
    for (const auto& [name, seconds] : {std::pair("s", 1.0), {"min", 60}, {"h", 3600}}) {
      TimeUnit unit{name, seconds, RandomStream(seed, "twin")};
      Drive run(open(unit.fill(text)), {}, {"", step / seconds});
      auto& values = results.emplace_back();
      for (const double time : {60.0, 777.0, 3000.0})
        for (const auto& output : run.to(time / seconds).model->description().outputs)
          values.push_back(run[output.name]);
      for (std::size_t i = 0; i < values.size(); ++i)
        ASSERT_NEAR(values[i], results[0][i], tolerance * (1 + std::abs(results[0][i])))
            << "seed " << seed << ", in " << name << ", value " << i;
    }
  }
}

TEST(UnitOfTime, DoesNotChangeARandomLumpedModel) {
  const auto text = R"~(time_unit = "UNIT"
    horizon = <<3000>>
    warm_up = <<10,50>>
    period = <<1,6>>
    variables = { phase = "mod(t, <<20,60>>)", gain = 1 }
    modes = { low = {}, high = { variables.gain = 3 } }
    transitions = [{ from = "low", to = "high", after = <<2,30>> },
                   { from = "high", to = "low", when = "n > 0", dwell = <<2,30>> },
                   { at = [<<60>>, <<100,900>>], reset.n = "2 * n" },
                   { after = <<2,9>>, when = "phase <= <<3,12>>", reset.m = "m + n" }]
    outputs = { T = "T", n = "n", m = "m", high = "mode.high", mean = { mean = "T" } }
    [states]
    T = { initial = 0, rate = "(gain * (<<2,9>> < phase < <<10,19>>) - T) / <<50,500>>" }
    n = { initial = 1, next = "n + gain * (phase < <<5,15>>) + floor(t / <<30,300>>)" }
    m = { initial = 0 })~";
  const auto open = [](const std::string& model) { return equations(model); };
  expect_alike_in_any_unit(text, open, 1e-7);
  expect_alike_in_any_unit(text, open, 1e-11, 3);
}

TEST(UnitOfTime, DoesNotChangeARandomPlant) {
  const auto text = R"~({"time_unit": "UNIT", "warm_up": <<10,50>>,
    "objects": {
      "A": {"class": "Source", "interval": <<2,7>>, "when_blocked": "lose"},
      "B": {"class": "Source", "rate": "(mod(t, <<200,400>>) < <<50,99>>) / <<9,20>>"},
      "Q": {"class": "Buffer", "capacity": 2},
      "M": {"class": "Machine", "time": "discrete(<<1,3>>, 0.5, <<3,6>>, 0.5)",
            "failures": {"between": <<20,60>>, "repair": <<1,9>>},
            "shifts": {"period": <<80,120>>, "on": [[<<0,9>>, <<60,80>>]]}},
      "Belt": {"class": "Conveyor", "length": 3, "pitch": 1, "speed": "1 / <<1,4>>"},
      "N": {"class": "Machine", "time": "mod(t, <<10,30>>) < <<3,9>> ? <<1,4>> : <<2,8>>"},
      "Out": {"class": "Sink"}},
    "links": [["A", "Q", "M", "Belt", "N", "Out"], ["B", "Q"]],
    "outputs": {"made": "Out.entered", "lost": "A.lost", "age": "Out.mean_age / <<1>>",
                "waited": "Q.waited", "blocked": "M.blocked", "busy": "N.utilisation"}})~";
  const auto open = [](const std::string& model) { return plant(model); };
  expect_alike_in_any_unit(text, open, 1e-9);
}

}  // namespace
}  // namespace fieldcast::test
