#include "surrogate/kriging/likelihood.hpp"

#include <Eigen/LU>

#include "tests/surrogate/fitting.hpp"

namespace fieldcast::test {
namespace {

Samples unit_samples(int count) {
  Samples samples{.inputs = 3};
  for (const auto& run : sample(gentle, 3, count).runs) {
    samples.points.insert(samples.points.end(), run.inputs.begin(), run.inputs.end());
    samples.values.push_back(run.outputs[0] / 2.3);
  }
  return samples;
}

TEST(Likelihood, GradientMatchesDifferencesForEveryKindOfParameter) {
  auto samples = unit_samples(37);
  RandomStream random(1, "parameters");
  for (std::size_t form = 0; form < 4 * profile_names.size(); ++form) {
    samples.noise.assign(form % 4 < 2 ? 0 : samples.size(), 1e-3);
    Candidate candidate({static_cast<Profile>(form / 4), form % 2 == 1, 2, true, true, 1}, samples);
    for (auto& parameter : candidate.parameters) parameter.value += 0.5 * random.normal();
    Likelihood likelihood(samples);
    ASSERT_TRUE(std::isfinite(likelihood.evaluate(candidate)));
    const auto gradient = likelihood.differentiate().gradient;
    for (Eigen::Index p = 0; p < gradient.size(); ++p) {
      const auto moved = [&](double step) {
        auto other = candidate;
        other.parameters[p].value += step;
        return likelihood.evaluate(other);
      };
      EXPECT_NEAR(gradient[p], (moved(1e-5) - moved(-1e-5)) / 2e-5,
                  1e-4 * (1 + std::abs(gradient[p])))
          << candidate.recipe.describe() << ", parameter " << p;
    }
  }
}

TEST(Likelihood, ProcessSolvesTheUniversalKrigingEquations) {
  constexpr int size = 70;
  const auto samples = unit_samples(size + 1);
  const auto row_of = [&](int i) {
    Eigen::VectorXd row(size + 4);
    const Eigen::Vector3d point(samples.point(i));
    for (int j = 0; j < size; ++j)
      row[j] = std::exp(-(point - Eigen::Vector3d(samples.point(j))).squaredNorm() / 2);
    row.tail(4) << 1, point;
    return row;
  };
  const double nugget = std::exp(-10.0);
  Eigen::MatrixXd system = Eigen::MatrixXd::Zero(size + 4, size + 4);
  for (int i = 0; i < size; ++i) system.row(i) = system.col(i) = row_of(i);
  system.diagonal().head(size).array() += nugget;
  const Eigen::VectorXd weights = system.partialPivLu().solve(row_of(size));
  const double mean = weights.head(size).dot(Eigen::VectorXd::Map(samples.values.data(), size));
  const double variance = 1 + nugget - weights.dot(row_of(size));

  const Candidate candidate({.trend_degree = 1}, samples);
  auto others = samples;
  others.values.pop_back();
  Likelihood fewer(others), all(samples);
  ASSERT_TRUE(std::isfinite(fewer.evaluate(candidate) + all.evaluate(candidate)));
  const auto process = fewer.process(true);
  Workspace work(process.extents());
  std::copy_n(samples.point(size), 3, work.units[0]);
  Moments moments;
  process.moments(1, work, &moments);
  EXPECT_NEAR(moments.mean, mean, 1e-9);
  EXPECT_NEAR(moments.variance / process.variance, variance, 1e-6 * variance);
  EXPECT_NEAR(all.leave_one_out().back().mean, mean, 1e-9);
}

}  // namespace
}  // namespace fieldcast::test
