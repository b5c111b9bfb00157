#include "runtime/predictor.hpp"

#include <cmath>

#include "core/random.hpp"
#include "runtime/artifact.hpp"
#include "tests/runtime/allocations.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

class PredictorTest : public testing::TestWithParam<const char*> {
 protected:
  std::vector<double> random_points(int count) {
    std::vector<double> points;
    for (int i = 0; i < count; ++i)
      for (const auto& input : predictor.inputs()) points.push_back(input.at(random.uniform()));
    return points;
  }

  RandomStream random{1, "queries"};
  Predictor predictor{load_artifact(source_path("tests/runtime/stored") / GetParam())};
};

TEST_P(PredictorTest, AllocatesNothingForOnePoint) {
  const auto points = random_points(50);
  Estimate estimate;
  std::array<double, 2> results{};
  const long before = allocation_count();
  for (std::size_t i = 0; i < points.size(); i += 2) {
    predictor.predict({&points[i], 2}, {&estimate, 1});
    predictor.mean({&points[i], 2}, {results.data(), 1});
    predictor.gradient({&points[i], 2}, results);
  }
  EXPECT_EQ(allocation_count(), before);
}

TEST_P(PredictorTest, GivesTheSameInABatchOnAnyThreads) {
  constexpr int count = 1501;
  const auto points = random_points(count);
  std::vector<Estimate> estimates(count);
  std::vector<Verdict> verdicts(count);
  std::vector<double> means(count);
  predictor.predict(points, estimates, verdicts, 3);
  predictor.means(points, means, 2);
  for (std::size_t i = 0; i < count; ++i) {
    Estimate alone;
    ASSERT_EQ(predictor.predict({&points[2 * i], 2}, {&alone, 1}).status, verdicts[i].status);
    EXPECT_THAT(estimates[i].mean, testing::NanSensitiveDoubleEq(alone.mean));
    EXPECT_THAT(estimates[i].sd, testing::NanSensitiveDoubleEq(alone.sd));
    EXPECT_THAT(means[i], testing::NanSensitiveDoubleNear(alone.mean, 1e-9));
  }
}

TEST_P(PredictorTest, GradientIsTheSlopeOfTheMeanInTheUsersUnits) {
  const auto point = nominal_values(predictor.inputs());
  std::array<double, 2> slopes{};
  ASSERT_EQ(predictor.gradient(point, slopes).status, Status::ok);
  for (std::size_t k = 0; k < 2; ++k) {
    const double step = 1e-4 * point[k];
    std::array<double, 2> means{};
    for (const int side : {0, 1}) {
      auto moved = point;
      moved[k] += side == 0 ? -step : step;
      predictor.mean(moved, {&means.at(side), 1});
    }
    EXPECT_NEAR(slopes[k], (means[1] - means[0]) / (2 * step), 1e-4 * std::abs(slopes[k]));
  }
}

TEST_P(PredictorTest, RefusesWithAReasonAndAFallback) {
  auto point = nominal_values(predictor.inputs());
  Estimate estimate;
  for (const double value : {std::nan(""), HUGE_VAL, 1.001 * predictor.inputs()[1].high}) {
    point[1] = value;
    const auto verdict = predictor.predict(point, {&estimate, 1});
    EXPECT_EQ(verdict.status, Status::refused);
    EXPECT_THAT(predictor.reason(verdict),
                AllOf(HasSubstr("input b"), HasSubstr(std::isnan(value) ? "number" : "range")));
    EXPECT_FALSE(verdict.fallback().empty());
    EXPECT_TRUE(std::isnan(estimate.mean));
  }
  EXPECT_THROW(predictor.predict({point.data(), 1}, {&estimate, 1}), std::invalid_argument);
}

INSTANTIATE_TEST_SUITE_P(Stored, PredictorTest,
                         testing::Values("format1-exact.fcast", "format1-large.fcast"));

}  // namespace
}  // namespace fieldcast::test
