#include "core/section.hpp"
#include "surrogate/positivity.hpp"
#include "tests/surrogate/fitting.hpp"

namespace fieldcast::test {
namespace {

/// Asks a fit of runs that were designed to fill the unit box, after a passage through a file.
struct Oracle {
  explicit Oracle(TrainingData data, const FitOptions& options = {})
      : fit(fit_surrogate(filling(std::move(data)), options)), predictor(stored(fit.artifact)) {}

  static TrainingData filling(TrainingData data) {
    data.fills_domain = true;
    return data;
  }
  static Artifact stored(const Artifact& artifact) {
    const Scratch scratch;
    save_artifact(artifact, scratch.path() / "a.fcast");
    return load_artifact(scratch.path() / "a.fcast");
  }

  Estimate operator()(const Point& point) {
    Estimate estimate;
    verdict = predictor.predict(point, {&estimate, 1});
    return estimate;
  }

  Fit fit;
  Predictor predictor;
  Verdict verdict;
};

/// Arrhenius' law with a power of the stress, over nine decades.
double creep_rate(const Point& x) {
  return std::pow(1 + 2 * x[1], 4 + 2 * x[2]) * std::exp(-25000 / (700 + 500 * x[0]));
}

TEST(Known, AResponseOverDecadesIsRightInEachOfThem) {
  Oracle oracle(sample(creep_rate, 3, 30));
  EXPECT_THAT(oracle.fit.outputs[0].model, HasSubstr("of the logarithm"));
  for (const auto& run : sample(creep_rate, 3, 200, 7).runs) {
    const auto estimate = oracle(run.inputs);
    ASSERT_GT(estimate.low, 0);
    ASSERT_NEAR(estimate.mean / run.outputs[0], 1, 0.05);
    ASSERT_LT(estimate.sd, 0.2 * estimate.mean);
  }
  EXPECT_GT(Trial(oracle.fit, creep_rate).coverage, 0.93);

  std::vector<double> slopes(3);
  const Point point{0.2, 0.5, 0.5};
  oracle.predictor.gradient(point, slopes);
  EXPECT_NEAR(slopes[0] / creep_rate(point), 25000.0 * 500 / (800 * 800), 0.2);
}

TEST(Known, AProductThatNearsZeroKeepsItsOwnScale) {
  const Formula moment = [](const Point& x) { return 1e-3 + x[0] * x[1]; };
  EXPECT_LT(Trial(fit_surrogate(sample(moment, 2, 30)), moment).rmse, 1e-4);
}

TEST(Known, AMagnitudeStaysPositiveInItsMeanAndInterval) {
  const Formula stress = [](const Point& x) { return std::abs(x[0] - 0.3 - 0.4 * x[1] * x[1]); };
  Oracle oracle(sample(stress, 2, 25), {.positive = {"y"}});
  for (const auto& run : sample(stress, 2, 500, 7).runs) {
    const auto estimate = oracle(run.inputs);
    ASSERT_GT(estimate.low, 0);
    ASSERT_GE(estimate.mean, estimate.low);
  }
}

TEST(Known, AMarginMayTurnNegativeBeyondItsRuns) {
  const Formula margin = [](const Point& x) { return x[0] + x[1] + x[2] - 0.1; };
  const auto data = sample(margin, 3, 20);
  ASSERT_GT(least_result(data.runs, 0), 0);
  EXPECT_NEAR(Oracle(data)({0, 0, 0}).mean, -0.1, 1e-6);
  EXPECT_GT(Oracle(data, {.positive = {"y"}})({0, 0, 0}).mean, 0);
}

TEST(Known, TheQuantitySaysWhichOutputsArePositive) {
  const auto study = Section::parse(
      "[outputs]\nf = { quantity = 'frequency' }\ns = { quantity = 'stress_xx' }\n"
      "v = { quantity = 'von_mises' }\ny = { formula = '1' }",
      "s.toml");
  EXPECT_THAT(positive_outputs(study), testing::ElementsAre("f", "v"));
}

/// A stop that is met only near one corner.
double stopped(const Point& x) { return 2 + x[0] - x[1] - 9 * std::max(0.0, x[1] + x[2] - 1.85); }

TEST(Known, RunsOnAPlaneDoNotVouchForACornerThatTheyMissed) {
  auto data = sample(stopped, 3, 40);
  std::erase_if(data.runs, [](const auto& run) { return run.inputs[1] + run.inputs[2] > 1.5; });
  Oracle oracle(data);
  const Point corner{0, 1, 1};
  const auto far = oracle(corner);
  EXPECT_TRUE(oracle.verdict.status == Status::uncertain ||
              std::abs(far.mean - stopped(corner)) < 6 * far.sd);
  const auto near = oracle({0.5, 0.4, 0.4});
  EXPECT_EQ(oracle.verdict.status, Status::ok);
  EXPECT_THAT(near.sd, AllOf(testing::Gt(1e-9), testing::Lt(1e-3)));
}

TEST(Known, WhatTheAuditsRunsShowCountsAgainstTheFit) {
  auto data = sample(stopped, 3, 24);
  std::erase_if(data.runs, [](const auto& run) { return run.inputs[1] + run.inputs[2] > 1.85; });
  // Each of these foretells the others, but no other run foretells any.
  for (const Point& point : {Point{0, 1, 1}, Point{0.01, 1, 1}, Point{0.02, 1, 1}})
    data.runs.push_back({.inputs = point, .outputs = {stopped(point)}, .audit = true});
  Oracle oracle(data);
  EXPECT_GT(oracle.fit.outputs[0].accuracy.max_error, 0.99 * 9 * 0.15);
  EXPECT_NEAR(oracle({0, 1, 1}).mean, stopped({0, 1, 1}), 0.05);
}

TEST(Known, NoiseThatVariesGetsAnIntervalThatVaries) {
  RandomStream random(1, "noise");
  const auto noise = [](double x) { return 0.02 + 0.3 * x * x; };
  const Formula noisy = [&](const Point& x) { return gentle(x) + noise(x[1]) * random.normal(); };
  auto repeated = sample(noisy, 2, 100);
  for (int i = 0; i < 400; ++i) {
    const auto point = repeated.runs[i].inputs;
    repeated.runs.push_back({point, {noisy(point)}});
  }
  for (const auto& data : {sample(noisy, 2, 400), repeated}) {
    Oracle oracle(data, {.kernel = "gaussian"});
    for (const double x : {0.15, 0.5, 0.9})
      EXPECT_THAT(oracle({0.5, x}).sd / noise(x), AllOf(testing::Gt(0.7), testing::Lt(2.2))) << x;
  }
}

}  // namespace
}  // namespace fieldcast::test
