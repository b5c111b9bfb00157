#include <numeric>

#include "core/section.hpp"
#include "surrogate/calibration.hpp"
#include "tests/surrogate/fitting.hpp"

namespace fieldcast::test {
namespace {

const FitOptions one_kernel{.kernel = "gaussian"};

TEST(Fit, LearnsAPowerLawFromFewRuns) {
  const Formula deflection = [](const Point& x) {
    return (1 + x[0]) * std::pow(1 + x[1], 3) / ((1 + 2 * x[2]) * std::pow(1 + x[3], 4));
  };
  EXPECT_LT(Trial(fit_surrogate(sample(deflection, 4, 40)), deflection).rmse, 1e-3);
}

TEST(Fit, FollowsAnObliqueCreaseBetterThanOneKernelDoes) {
  const Formula crease = [](const Point& x) { return std::abs(x[0] + x[1] - 2 * x[2]); };
  const auto data = sample(crease, 3, 80);
  const Trial plain(fit_surrogate(data, {.kernel = "matern52", .warp = false}), crease);
  EXPECT_LT(Trial(fit_surrogate(data), crease).rmse, plain.rmse / 3);
}

TEST(Fit, IntervalsAndStatedAccuracyHoldAtFreshPoints) {
  const Formula wavy = [](const Point& x) { return gentle(x) + std::cos(6 * x[1] * x[2]); };
  std::vector<double> coverages, optimism;
  for (int seed = 1; seed <= 15; ++seed) {
    const auto fit = fit_surrogate(sample(wavy, 3, 60, seed));
    const Trial trial(fit, wavy);
    coverages.push_back(trial.coverage);
    optimism.push_back(trial.rmse / fit.outputs[0].accuracy.rmse);
    EXPECT_EQ(trial.refused, 0);
  }
  for (auto five = coverages.begin(); five != coverages.end(); five += 5)
    EXPECT_GT(std::reduce(five, five + 5) / 5, 0.92);
  EXPECT_LT(std::reduce(coverages.begin(), coverages.begin() + 5) / 5, 0.99);
  // The stated rmse is that of the runs. The true one is ruled by the few points in corners where
  // a random design has none, and can be five times as large, so this is of the median design.
  EXPECT_LT(quantile_of(optimism, 0.5), 2);
}

TEST(Fit, IntervalsHoldWhereLittleErrorIsLeft) {
  const Formula plane = [](const Point& x) { return 2 * x[0] - x[1]; };
  EXPECT_GT(Trial(fit_surrogate(sample(plane, 2, 30)), plane).coverage, 0.9);
  const Formula waves = [](const Point& x) { return gentle(x) / (1 + x[2] * x[3]); };
  EXPECT_GT(Trial(fit_surrogate(sample(waves, 4, 800)), waves).coverage, 0.9);
}

TEST(Fit, EstimatesNoiseAndSeesThroughIt) {
  RandomStream random(1, "noise");
  const Formula noisy = [&](const Point& x) { return gentle(x) + 0.1 * random.normal(); };
  const auto fit = fit_surrogate(sample(noisy, 2, 200));
  EXPECT_LT(Trial(fit, gentle).rmse, 0.04);
  EXPECT_NEAR(Trial(fit, noisy).coverage, 0.95, 0.04);
}

TEST(Fit, GivesKnownNoiseToTheRightRuns) {
  RandomStream random(1, "noise");
  auto data = sample(gentle, 2, 80);
  for (std::size_t i = 0; i < data.runs.size(); ++i) {
    data.runs[i].noise = {i % 2 == 0 ? 0.5 : 1e-4};
    data.runs[i].outputs[0] += data.runs[i].noise[0] * random.normal();
  }
  data.runs[3].outputs[0] = std::nan("");
  EXPECT_LT(Trial(fit_surrogate(data, one_kernel), gentle).rmse, 0.003);
}

TEST(Fit, FollowsAnOutputOverDecadesWhenItsNoiseIsKnown) {
  RandomStream random(1, "noise");
  const Formula steep = [](const Point& x) { return std::exp(3 * gentle(x)); };
  auto data = sample(steep, 2, 80);
  for (auto& run : data.runs) {
    run.noise = {0.05 * run.outputs[0]};
    run.outputs[0] += run.noise[0] * random.normal();
  }
  Predictor predictor(fit_surrogate(data, one_kernel).artifact);
  for (const Point& point : {Point{0.1, 0.1}, Point{0.9, 0.3}, Point{0.5, 0.9}}) {
    Estimate estimate;
    predictor.predict(point, {&estimate, 1});
    EXPECT_NEAR(estimate.mean / steep(point), 1, 0.1);
    EXPECT_LT(estimate.sd, 0.1 * estimate.mean);
  }
}

TEST(Fit, TakesNoiseFromRepeatedRuns) {
  RandomStream random(1, "noise");
  const Formula noisy = [&](const Point& x) { return gentle(x) + 0.1 * random.normal(); };
  auto data = sample(noisy, 2, 50);
  for (int i = 0; i < 200; ++i) {
    const auto point = data.runs[i].inputs;
    data.runs.push_back({point, {noisy(point)}});
  }
  const auto fit = fit_surrogate(data, one_kernel);
  EXPECT_THAT(notes_of(fit), HasSubstr("200 duplicate runs were averaged"));
  EXPECT_LT(Trial(fit, gentle).rmse, 0.04);
  EXPECT_NEAR(Trial(fit, noisy).coverage, 0.95, 0.04);
}

TEST(Fit, IsTheSameOnAnyNumberOfThreads) {
  for (const int runs : {30, 300}) {
    const auto data = sample(gentle, 2, runs);
    EXPECT_TRUE(encode_artifact(fit_surrogate(data, {.exact_limit = 100, .threads = 1}).artifact) ==
                encode_artifact(fit_surrogate(data, {.exact_limit = 100, .threads = 3}).artifact));
  }
}

TEST(Fit, DoesNotDependOnUnits) {
  const auto data = sample(gentle, 2, 30);
  auto scaled = data;
  scaled.inputs[0].high = 0x1p40;
  scaled.inputs[1].high = 0x1p-40;
  for (auto& run : scaled.runs)
    run = {{run.inputs[0] * 0x1p40, run.inputs[1] * 0x1p-40}, {run.outputs[0] * 0x1p-60}};
  EXPECT_DOUBLE_EQ(fit_surrogate(scaled).outputs[0].accuracy.relative_rmse,
                   fit_surrogate(data).outputs[0].accuracy.relative_rmse);
}

TEST(Fit, CopesWithNearDuplicatesGridsAndThreeRuns) {
  auto data = sample(gentle, 2, 0);
  for (int i = 0; i < 2 * 64; ++i) {
    const Point point{i % 8 / 7.0, static_cast<int>(i % 64 / 8) / 7.0 * (i < 64 ? 1 : 1 - 1e-13)};
    data.runs.push_back({point, {gentle(point)}});
  }
  const Trial grid(fit_surrogate(data), gentle);
  EXPECT_LT(grid.rmse, 1e-3);
  EXPECT_EQ(grid.refused, 0);
  EXPECT_LT(Trial(fit_surrogate(sample(gentle, 2, 3)), gentle).rmse, 1);
  EXPECT_THAT(error_of([] { static_cast<void>(fit_surrogate(sample(gentle, 2, 2))); }),
              HasSubstr("at least 3"));
}

TEST(Fit, AnOutputThatSaturatesIsNotWarpedToPieces) {
  const Formula hinge = [](const Point& x) { return std::max(0.0, gentle(x) - 1); };
  EXPECT_LT(Trial(fit_surrogate(sample(hinge, 2, 80)), hinge).rmse, 0.03);
}

TEST(Fit, AConstantOutputIsThatConstant) {
  const Formula constant = [](const Point&) { return 7.5; };
  const auto fit = fit_surrogate(sample(constant, 2, 10));
  EXPECT_THAT(notes_of(fit), HasSubstr("y: is 7.5 at every point"));
  EXPECT_EQ(Trial(fit, constant).rmse, 0);
}

TEST(Fit, APolynomialFindsItsDegree) {
  const Formula cubic = [](const Point& x) { return 1 + x[0] * x[1] * x[2] - std::pow(x[1], 3); };
  const auto data = sample(cubic, 3, 60);
  const auto fit = fit_surrogate(data, {.type = "polynomial"});
  EXPECT_EQ(fit.outputs[0].model, "polynomial of degree 3");
  EXPECT_LT(Trial(fit, cubic).rmse, 1e-10);
  EXPECT_THAT(error_of([&] {
                static_cast<void>(fit_surrogate(data, {.type = "polynomial", .degree = 6}));
              }),
              HasSubstr("needs 84 terms"));
}

TEST(Fit, CheapRunsAtOtherPointsCutTheError) {
  const Formula cheap = [](const Point& x) { return gentle(x) * std::cos(5 * x[2]); };
  const Formula dear = [&](const Point& x) { return 1.2 * cheap(x) + 0.1 * x[0] + 3; };
  auto data = sample(dear, 3, 12);
  const Trial alone(fit_surrogate(data), dear);
  data.cheap_runs = sample(cheap, 3, 110, 2).runs;
  const Trial mixed(fit_surrogate(data), dear);
  EXPECT_LT(mixed.rmse, alone.rmse / 30);
  EXPECT_GT(mixed.coverage, 0.85);
}

TEST(Fit, ALargeTableKeepsDetailThatItsCentresMiss) {
  const Formula ripples = [](const Point& x) {
    return gentle(x) + 0.2 * std::sin(60 * x[0] * x[1]);
  };
  const auto fit = fit_surrogate(sample(ripples, 2, 6000), {.exact_limit = 100});
  EXPECT_THAT(notes_of(fit), HasSubstr("approximate"));
  const Trial trial(fit, ripples);
  EXPECT_LT(trial.rmse, 0.002);
  EXPECT_NEAR(trial.coverage, 0.95, 0.035);
}

TEST(Fit, ReadsItsSectionOfAStudy) {
  const auto read = [](const char* text) {
    return read_fit_options(Section::parse(text, "s.toml"), std::vector<Output>{{"f1"}});
  };
  const auto options = read("[surrogate]\nkernel = 'matern32'\nspread_limit = { f1 = 0.5 }");
  EXPECT_EQ(options.kernel, "matern32");
  EXPECT_EQ(options.spread_limits.at("f1"), 0.5);
  EXPECT_THAT(error_of([&] { read("[surrogate]\nspread_limit = { f2 = 1 }"); }),
              AllOf(HasSubstr("s.toml:2"), HasSubstr("'f1'")));
}

}  // namespace
}  // namespace fieldcast::test
