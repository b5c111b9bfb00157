// The audit and the mesh's part, through the real programs, against exact solutions.

#include <cmath>
#include <numbers>

#include "tests/app/program.hpp"

namespace fieldcast::test {
namespace {

class StatedError : public ProgramTest {
 protected:
  StatedError() {
    scratch.write("bar.geo", R"(
      Point(1) = {0, 0, 0};
      l[] = Extrude {0, 0.1, 0} { Point{1}; Layers{1}; };
      s[] = Extrude {0, 0, 0.1} { Curve{l[1]}; Layers{1}; Recombine; };
      v[] = Extrude {1, 0, 0} { Surface{s[1]}; Layers{10}; Recombine; };
      Physical Volume("bar") = {v[1]};
    )");
  }

  Json publish(const std::string& study) {
    scratch.write("s.toml", study);
    return json_of("run s.toml --ranks 1");
  }

  /// True if the answer is `ok`, in which case it must lie within so many sd of `exact`.
  bool expect_honest(const std::string& settings, double exact, double sds = 3) {
    const auto answer = json_of("predict s " + settings);
    const auto& y = answer["outputs"]["y"];
    if (answer["status"] != "ok") return false;
    EXPECT_NEAR(y["mean"].get<double>(), exact, sds * y["sd"].get<double>()) << settings;
    return true;
  }

  const std::string formula_study =
      "model.type = 'formula'\ninputs.a.range = [0, 10]\ninputs.b.range = [1, 3]\n";
};

TEST_F(StatedError, ANarrowPeakIsNeverOkAndWrongAlongItsRidge) {
  const auto run = publish(formula_study +
                           "outputs.y.formula = 'b * (1 + 2 * exp(-((a - 6.3) / 0.1)^2))'\n"
                           "design.points = 30");
  EXPECT_EQ(run["points"]["ok"], 30);
  EXPECT_GE(run["audit"]["runs"], 5);
  for (const double b : {1.0, 1.7, 2.4, 3.0})
    for (const double a : {6.25, 6.3, 6.4})
      expect_honest(fmt::format("--set a={} b={}", a, b),
                    b * (1 + 2 * std::exp(-std::pow((a - 6.3) / 0.1, 2))), 6);
}

TEST_F(StatedError, AGridIsKeptAsGivenAndIsUncertainWhereItIsBlind) {
  const auto run = publish(formula_study +
                           "outputs.y.formula = 'b * interp(a, 3.6, 1, 3.7, 5, 3.8, 1)'\n"
                           "design = { type = 'factorial', levels = 5 }");
  EXPECT_EQ(run["audit"]["runs"], 0);
  EXPECT_EQ(lines_in("s.run/results.csv"), 1 + 25);
  EXPECT_EQ(json_of("predict s --set a=3.7 b=2")["status"], "uncertain");
  const auto elsewhere = json_of("predict s --set a=8 b=2");
  EXPECT_EQ(elsewhere["status"], "ok");
  EXPECT_EQ(elsewhere["outputs"]["y"]["parts"]["mesh"], 0);
}

TEST_F(StatedError, AKinkThatOnlyACornerShowsCountsAgainstTheGate) {
  scratch.write("s.toml", formula_study +
                              "outputs.y.formula = 'a + b + 40 * max(0, a / 10 + b / 2 - 2.45)'\n"
                              "design.points = 20\nquality.max_error = 0.5");
  EXPECT_EQ(fieldcast("run s.toml --ranks 1").status, 1);
  const auto answer = json_of("predict s@1 --set a=5 b=2");
  EXPECT_EQ(answer["status"], "uncertain");
  EXPECT_THAT(answer["reason"].get<std::string>(), HasSubstr("failed its quality gate"));
}

// A source q in a bar that is held at both ends gives T0 + q x (1 - x) / (2 k), which linear cells
// miss between their nodes by a share of the rise, whatever T0 is.
TEST_F(StatedError, ASurrogatesIntervalHoldsTheExactTemperature) {
  const auto run = publish(R"(
    inputs = { q.range = [0, 4e4], k.range = [20, 60] }
    outputs.y = { quantity = "temperature", at = [0.45, 0.05, 0.05] }
    design.points = 20
    [model]
    type = "heat"
    geometry = "bar.geo"
    order = 1
    materials = [{ conductivity = "k" }]
    boundaries = [{ where = "x < 1e-6 || x > 0.999999", temperature = 300 }]
    sources = [{ power_density = "q" }]
  )");
  EXPECT_EQ(run["points"]["ok"], 20);
  EXPECT_EQ(json_of("inspect s")["mesh_error"], "studied");
  for (const auto& [q, k] : {std::pair{4e4, 20.0}, {2.5e4, 33.0}, {5e3, 50.0}}) {
    const auto settings = fmt::format("--set q={} k={}", q, k);
    EXPECT_TRUE(expect_honest(settings, 300 + q * 0.45 * 0.55 / (2 * k), 2));
    const auto y = json_of("predict s " + settings)["outputs"]["y"];
    const double missed = q * 0.1 * 0.1 / (8 * k);
    EXPECT_LT(y["parts"]["mesh"].get<double>(), 5 * missed);
    EXPECT_NEAR(std::hypot(y["parts"]["mesh"].get<double>(), y["parts"]["model"].get<double>()),
                y["sd"].get<double>(), 1e-9);
  }
  const auto lines = lines_in("s.run/journal");
  EXPECT_EQ(json_of("run s.toml --ranks 1")["new"], false);
  EXPECT_EQ(lines_in("s.run/journal"), lines);
  EXPECT_EQ(fieldcast("dataset s.run").status, 0);
}

// A bar that is pulled stretches by F L / (E A), on any mesh.
TEST_F(StatedError, ASurrogateFollowsAStepAndAPeakInItsLoad) {
  publish(R"x(
    inputs = { n.range = [0, 30], E.range = [5e10, 2e11] }
    outputs.y = { quantity = "displacement_x", at = [1, 0, 0] }
    design.points = 24
    [model]
    type = "static"
    geometry = "bar.geo"
    materials = [{ youngs_modulus = "E", poisson_ratio = 0 }]
    supports = [{ where = "x < 1e-6", fix = "xyz" }]
    loads = [{ where = "x >= 1", force = ["(n < 8 ? 1 kN : 2 kN) + 3 kN * exp(-(n - 21)^2)", 0, 0] }]
  )x");
  const auto stretch = [](double n) {
    return (n < 8 ? 1e3 : 2e3) + 3e3 * std::exp(-(n - 21) * (n - 21));
  };
  for (const double n : {2.0, 7.7, 8.3, 14.0, 20.2, 21.6, 28.0}) {
    const auto settings = fmt::format("--set n={} E=1e11", n);
    const double exact = stretch(n) / (1e11 * 0.01);
    EXPECT_TRUE(expect_honest(settings, exact)) << n;
    EXPECT_NEAR(json_of("predict s " + settings)["outputs"]["y"]["mean"], exact, 0.01 * exact) << n;
  }
  const double slope = -2 * 0.6 * 3e3 * std::exp(-0.36) / 1e9;
  EXPECT_NEAR(json_of("predict s --set n=21.6 E=1e11 --gradient")["outputs"]["y"]["gradient"]["n"],
              slope, 0.03 * -slope);
}

// The middle of a bar whose ends are held at zero rises by q / (8 k), which its nodes have exactly.
TEST_F(StatedError, APeakThatOneRunAloneSawIsNeverOkAndWrong) {
  for (const int seed : {1, 2, 3, 4}) {
    publish(fmt::format(R"x(
      inputs = {{ w.range = [0, 60], k.range = [15, 60] }}
      outputs.y = {{ quantity = "temperature", at = [0.5, 0.05, 0.05] }}
      design.seed = {}
      [model]
      type = "heat"
      geometry = "bar.geo"
      materials = [{{ conductivity = "k" }}]
      boundaries = [{{ where = "x < 1e-6 || x > 0.999999", temperature = 0 }}]
      sources = [{{ power_density = "2e3 + 3e4 * exp(-((w - 23) / 0.4)^2)" }}])x",
                        seed));
    for (const double w : {22.2, 22.7, 23.0, 23.5})
      expect_honest(fmt::format("--set w={} k=15", w),
                    (2e3 + 3e4 * std::exp(-std::pow((w - 23) / 0.4, 2))) / 120);
  }
}

// Here a bar's linear cells miss 1% of the rise, which is more than the second tolerance.
TEST_F(StatedError, AnErrorThatMayBeBeyondItsToleranceIsMeasuredOnAFinerMesh) {
  const auto study = [](double tolerance) {
    return fmt::format(R"(
      inputs.q.range = [1e4, 4e4]
      outputs.y = {{ quantity = "temperature", at = [0.45, 0.05, 0.05] }}
      design.points = 8
      [model]
      type = "heat"
      geometry = "bar.geo"
      order = 1
      mesh_tolerance = {}
      materials = [{{ conductivity = 50 }}]
      boundaries = [{{ where = "x < 1e-6 || x > 0.999999", temperature = 0 }}]
      sources = [{{ power_density = "q" }}])",
                       tolerance);
  };
  const double exact = 2e4 * 0.45 * 0.55 / 100;
  publish(study(0.016));
  EXPECT_EQ(json_of("solve s.toml")["status"], "uncertain");
  EXPECT_TRUE(expect_honest("--set q=2e4", exact, 2));
  publish(study(0.008));
  EXPECT_FALSE(expect_honest("--set q=2e4", exact));
}

// The fourth axial mode of a bar that is held at one end has 7 c / (4 L).
TEST_F(StatedError, AParametricModelsIntervalHoldsTheExactFrequency) {
  const auto run = publish(R"(
    inputs.E.range = [1e10, 9e10]
    outputs.y = { quantity = "frequency", mode = 4 }
    reduced.type = "parametric"
    [model]
    type = "modal"
    geometry = "bar.geo"
    materials = [{ youngs_modulus = "E", poisson_ratio = 0, density = 2500 }]
    supports = [{ where = "x < 1e-6", fix = "x" }, { where = "x > -1", fix = "yz" }]
  )");
  EXPECT_GE(run["audit"]["runs"], 3);
  for (const double modulus : {1e10, 3.3e10, 9e10})
    EXPECT_TRUE(
        expect_honest(fmt::format("--set E={}", modulus), 7 * std::sqrt(modulus / 2500) / 4, 2));
}

// The face of a deep body under a flux f rises by 2 f sqrt(t / (pi k rho c)).
TEST_F(StatedError, ASteppingModelsIntervalHoldsTheExactRiseEarlyAndLate) {
  const auto run = publish(R"(
    inputs.f.range = [0, 2e4]
    outputs.y = { quantity = "temperature", at = [0, 0.05, 0.05] }
    reduced = { type = "stepping", driven = ["f"] }
    design.points = 8
    [model]
    type = "heat"
    geometry = "bar.geo"
    order = 1
    duration = 800
    initial_temperature = 10
    materials = [{ conductivity = 100, density = 1000, specific_heat = 1000 }]
    boundaries = [{ where = "x < 1e-6", flux = "f" }]
  )");
  EXPECT_EQ(run["points"]["ok"], 8);
  EXPECT_EQ(lines_in("s.run/results.csv"), 1 + 6);
  for (const double seconds : {0.5, 3.0, 15.0, 100.0, 700.0}) {
    const auto y =
        json_of(fmt::format("predict s --set f=1.7e4 --after {}", seconds))["outputs"]["y"];
    const double exact = 10 + 2 * 1.7e4 * std::sqrt(seconds / (std::numbers::pi * 1e8));
    EXPECT_LT(y["low"].get<double>(), exact) << seconds;
    EXPECT_GT(y["high"].get<double>(), exact) << seconds;
  }
}

}  // namespace
}  // namespace fieldcast::test
