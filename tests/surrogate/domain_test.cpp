#include "tests/surrogate/fitting.hpp"

namespace fieldcast::test {
namespace {

const FitOptions hasty{.kernel = "matern52", .calibrate = false};

Cause cause_at(const Fit& fit, const Point& point) {
  Estimate estimate;
  return Predictor(fit.artifact).predict(point, {&estimate, 1}).cause;
}

double share_refused(const Fit& fit, const TrainingData& queries) {
  Predictor predictor(fit.artifact);
  double refused = 0;
  for (const auto& run : queries.runs) refused += predictor.check(run.inputs).status != Status::ok;
  return refused / static_cast<double>(queries.runs.size());
}

TEST(Domain, IndependentInputsFillTheirBox) {
  for (const int inputs : {2, 3, 5, 12})
    for (const int runs : {12, 60, 300})
      EXPECT_EQ(Trial(fit_surrogate(sample(gentle, inputs, runs, runs), hasty), gentle).refused, 0)
          << inputs << " inputs, " << runs << " runs";
}

TEST(Domain, LeavesOutTheRegionWhereRunsFailed) {
  auto data = sample(gentle, 4, 150);
  for (auto& run : data.runs)
    if (run.inputs[0] + run.inputs[1] > 1.4) run.outputs.clear();
  const auto fit = fit_surrogate(data, hasty);
  auto failing = sample(gentle, 4, 2000, 2), working = failing;
  std::erase_if(failing.runs, [](auto& run) { return run.inputs[0] + run.inputs[1] < 1.55; });
  std::erase_if(working.runs, [](auto& run) { return run.inputs[0] + run.inputs[1] > 1.25; });
  EXPECT_GT(share_refused(fit, failing), 0.98);
  EXPECT_LT(share_refused(fit, working), 0.01);
  EXPECT_EQ(cause_at(fit, {0.9, 0.9, 0.5, 0.5}), Cause::runs_failed);
}

TEST(Domain, ScatteredFailuresCostLittleOfIt) {
  auto data = sample(gentle, 5, 100);
  for (const int run : {5, 25, 45, 65}) data.runs[run].outputs[0] = std::nan("");
  const auto fit = fit_surrogate(data, hasty);
  EXPECT_EQ(cause_at(fit, data.runs[5].inputs), Cause::runs_failed);
  EXPECT_LT(Trial(fit, gentle).refused, 0.03);
}

TEST(Domain, LeavesOutTheEmptyPartsOfACorrelatedTable) {
  for (const int inputs : {2, 3, 8}) {
    const auto correlated = [&](int seed) {
      auto data = sample(gentle, inputs, 300, seed);
      for (auto& run : data.runs) run.inputs[1] = 0.8 * run.inputs[0] + 0.2 * run.inputs[1];
      return data;
    };
    const auto fit = fit_surrogate(correlated(1), hasty);
    Point off_the_band(inputs, 0.5);
    off_the_band[0] = 0.85;
    EXPECT_EQ(cause_at(fit, off_the_band), Cause::no_data);
    EXPECT_LT(share_refused(fit, correlated(2)), 0.03);
  }
}

TEST(Domain, FindsATieAmongManyInputsAndAHoleInsideTheHull) {
  auto tied = sample(gentle, 6, 300);
  for (auto& [x, y, noise, audit] : tied.runs)
    x[5] = (x[0] + x[1] + x[2] + x[3] + 0.1 * x[5]) / 4.1;
  EXPECT_EQ(cause_at(fit_surrogate(tied, hasty), {0.5, 0.5, 0.5, 0.5, 0.5, 0.65}), Cause::no_data);

  auto ring = sample(gentle, 2, 600);
  std::erase_if(ring.runs, [](auto& run) {
    return std::hypot(run.inputs[0] - 0.5, run.inputs[1] - 0.5) < 0.4;
  });
  EXPECT_EQ(cause_at(fit_surrogate(ring, hasty), {0.5, 0.5}), Cause::no_data);
}

TEST(Domain, RefusesAQueryThatLeavesAConstantInput) {
  auto data = sample(gentle, 3, 30);
  for (auto& run : data.runs) run.inputs[2] = 0.3;
  const auto fit = fit_surrogate(data, hasty);
  EXPECT_EQ(cause_at(fit, {0.5, 0.5, 0.3}), Cause::none);
  EXPECT_EQ(cause_at(fit, {0.5, 0.5, 0.31}), Cause::outside_range);
}

TEST(Domain, AWideSpreadIsUncertain) {
  auto data = sample([](const Point& x) { return std::sin(25 * x[0]); }, 1, 60);
  std::erase_if(data.runs, [](auto& run) { return std::abs(run.inputs[0] - 0.5) < 0.25; });
  auto options = hasty;
  EXPECT_EQ(cause_at(fit_surrogate(data, options), {0.5}), Cause::wide_spread);
  EXPECT_EQ(cause_at(fit_surrogate(data, options), data.runs[0].inputs), Cause::none);
  options.spread_limits["y"] = 100;
  EXPECT_EQ(cause_at(fit_surrogate(data, options), {0.5}), Cause::none);
}

}  // namespace
}  // namespace fieldcast::test
