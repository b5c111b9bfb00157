#include "campaign/convergence/extrapolation.hpp"
#include <cmath>
#include "core/random.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::campaign {
namespace {

TEST(Extrapolation, RecoversOrderAndLimitFromUnevenSteps) {
  for (const double order : {1.0, 2.0, 3.7}) {
    std::vector<GridSample> samples;
    for (const double size : {1.0, 0.6, 0.31, 0.2})
      samples.push_back({size, 7 - 3 * std::pow(size, order)});
    const auto judged = extrapolate(samples);
    EXPECT_NEAR(judged.order.value(), order, 1e-9);
    EXPECT_NEAR(judged.limit.value(), 7, 1e-9);
    const double error = 7 - samples.back().value;
    EXPECT_GT(judged.error, error);
    EXPECT_LT(judged.error, 2 * error);
  }
}

TEST(Extrapolation, GivesABandButNoOrderForAnOscillation) {
  const auto judged = extrapolate(std::vector<GridSample>{{4, 10.4}, {2, 9.8}, {1, 10.1}});
  EXPECT_EQ(judged.trend, Trend::oscillating);
  EXPECT_FALSE(judged.order);
  EXPECT_GE(judged.error, 0.3);
  EXPECT_LT(judged.error, 2);
}

TEST(Extrapolation, SeesDivergenceThroughTheNoiseOfUnrelatedMeshes) {
  const std::vector<GridSample> stresses{{16, 100}, {8, 130}, {4, 135}, {2, 175}, {1, 173}};
  EXPECT_EQ(extrapolate(stresses).trend, Trend::diverging);
  const std::vector<GridSample> noise{
      {7.4, 30.31}, {5.4, 29.73}, {3.5, 30.15}, {2.6, 30.12}, {1.8, 30}};
  EXPECT_EQ(extrapolate(noise).trend, Trend::irregular);
}

// On unrelated meshes, the constant of the leading error term is another each time.
TEST(Extrapolation, BandsHoldOnNoisySequences) {
  RandomStream random(1, "test");
  for (const double scatter : {0.1, 0.3, 1.0, 100.0}) {
    constexpr int trials = 4000;
    int missed = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const double order = 2 + 2 * random.uniform();
      std::vector<GridSample> samples;
      for (double size = 1; samples.size() < 4; size /= 1.5 + random.uniform() / 2)
        samples.push_back({size, (1 + scatter * random.normal()) * std::pow(size, order)});
      missed += std::abs(samples.back().value) > extrapolate(samples).error ? 1 : 0;
    }
    EXPECT_LT(missed, trials / 50) << "scatter " << scatter;
  }
}

}  // namespace
}  // namespace fieldcast::campaign
