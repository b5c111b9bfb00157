#include "surrogate/propagation.hpp"
#include <cmath>
#include <numbers>
#include "surrogate/fit.hpp"
#include "surrogate/sobol_sequence.hpp"
#include "tests/support/support.hpp"

namespace fieldcast {
namespace {

using namespace test;
using std::numbers::pi;

TEST(Distribution, HasTheMomentsOfItsFamily) {
  const std::vector<std::tuple<const char*, double, double>> cases{
      {"uniform(1, 4)", 2.5, 0.75},
      {"normal( -3 , 2 )", -3, 4},
      {"lognormal(10, 2)", 10, 4},
      {"triangular(0, 1, 5)", 2, 21.0 / 18},
      {"weibull(2, 2)", std::sqrt(pi), 4 - pi},
      {"loguniform(1, 2)", 1 / std::log(2), 1.5 / std::log(2) - std::pow(std::log(2), -2)},
      {"2.5", 2.5, 0}};
  for (const auto& [text, mean, variance] : cases) {
    std::vector<Estimate> draws;
    for (const double value :
         quantiles_of(std::vector{parse_distribution(text)}, sobol_points(1 << 15, 1, 1)))
      draws.push_back({value});
    const OutputSample sample(draws, 0);
    EXPECT_NEAR(sample.mean(), mean, 1e-3) << text;
    EXPECT_NEAR(sample.sd(), std::sqrt(variance), 2e-3) << text;
  }
}

TEST(Distribution, CanBeTruncated) {
  const auto half = parse_distribution("normal(0, 1)").truncated(0, 50);
  EXPECT_NEAR(half.quantile(0.95), 1.959964, 1e-6);
  EXPECT_THAT(error_of([&] { static_cast<void>(half.truncated(-2, -1)); }), HasSubstr("outside"));
}

TEST(Distribution, SaysHowItIsWritten) {
  const auto error_for = [](const char* text) {
    return error_of([&] { static_cast<void>(parse_distribution(text)); });
  };
  EXPECT_THAT(error_for("nromal(0, 1)"), HasSubstr("Did you mean 'normal'"));
  for (const char* text : {"normal(0, -1)", "normal(0)", "normal", "normal(0, x)", "normal(0, 1"})
    EXPECT_THAT(error_for(text), HasSubstr("normal(mean, sd)"));
}

TEST(Propagation, MatchesTheNormalLawOfALinearModelAndCountsRefusals) {
  TrainingData data{{{.name = "a", .low = -6, .high = 6}, {.name = "b", .low = -6, .high = 6}},
                    {{"y"}}};
  const auto shares = sobol_points(32, 2, 1);
  for (std::size_t i = 0; i < shares.size(); i += 2) {
    const double a = data.inputs[0].at(shares[i]);
    const double b = data.inputs[1].at(shares[i + 1]);
    data.runs.push_back({{a, b}, {10 + 3 * a + 4 * b}});
  }
  const Predictor predictor(fit_surrogate(data).artifact);
  std::vector inputs(2, parse_distribution("normal(0, 1)"));
  const auto y = propagate(predictor, inputs).outputs.at(0);
  EXPECT_NEAR(y.mean(), 10, 0.01);
  EXPECT_NEAR(y.sd(), 5, 0.01);
  EXPECT_NEAR(y.quantile(0.975), 10 + 5 * 1.96, 0.05);
  EXPECT_NEAR(y.chance_above(15).value, 0.158655, 0.002);

  inputs[0] = parse_distribution("uniform(0, 8)");
  const auto partly = propagate(predictor, inputs);
  EXPECT_NEAR(partly.refused_share, 0.25, 1e-3);
  EXPECT_NEAR(partly.outputs[0].chance_above(1000).high, 0.25, 1e-3);
}

}  // namespace
}  // namespace fieldcast
