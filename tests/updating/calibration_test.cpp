#include "updating/calibration.hpp"

#include <nlohmann/json.hpp>

#include "tests/support/support.hpp"
#include "updating/inference/chains.hpp"

namespace fieldcast::updating {
namespace {

using test::HasSubstr;
using testing::Contains;

/// One output, of the inputs a, b and t.
class Curve final : public Model {
 public:
  using Formula = std::function<double(double a, double b, double t)>;
  explicit Curve(Formula formula) : formula_(std::move(formula)) {}

  [[nodiscard]] std::vector<Output> outputs() const override { return {{"y"}}; }
  [[nodiscard]] Json provenance() const override { return {}; }
  Result solve(const Request& request) override {
    return {.outputs = {formula_(request.inputs[0], request.inputs[1], request.inputs[2])}};
  }

 private:
  Formula formula_;
};

double straight(double a, double b, double t) { return a + b * t; }

/// `values` are measured at t = 0, 1, 2 and so on. The ranges of a and b are `low` to 10.
Json calibrated(const Curve::Formula& formula, const std::vector<double>& values, double sd,
                const Options& options = {}, double low = -10) {
  Readings measured;
  for (std::size_t k = 0; k < values.size(); ++k) {
    measured.experiments.push_back({{2, static_cast<double>(k)}});
    measured.readings.push_back({k, 0, values[k], sd});
  }
  Curve model(formula);
  const std::vector<Input> inputs{{"a", low, 10, 1}, {"b", low, 10, 1}, {"t", 0, 10, 0}};
  return calibrate(model, inputs, measured, options, [](const std::string&) {});
}

double figure(const Json& record, const char* name, const char* key) {
  return record["parameters"][name][key];
}

TEST(Calibration, GivesTheExactPosteriorOfAStraightLine) {
  Options options;
  options.samples = 20'000;
  const auto record = calibrated(straight, {2, 2.5, 3}, 0.1, options);
  // The covariance is 0.01 times the inverse of [[3, 3], [3, 5]].
  EXPECT_NEAR(figure(record, "a", "value"), 2, 1e-3);
  EXPECT_NEAR(figure(record, "b", "value"), 0.5, 1e-3);
  EXPECT_NEAR(figure(record, "a", "sd"), std::sqrt(0.05 / 6), 0.002);
  EXPECT_NEAR(figure(record, "b", "high"), 0.5 + 1.96 * std::sqrt(0.005), 0.005);
  EXPECT_NEAR(record["correlations"]["a"]["b"], -3 / std::sqrt(15), 0.01);
  EXPECT_LT(record["posterior"]["r_hat"], 1.002);
  EXPECT_GT(record["posterior"]["effective_size"], 10'000);
  EXPECT_EQ(record["samples"]["b"].size(), 20'000U);
  EXPECT_FALSE(record["parameters"].contains("t"));
  EXPECT_TRUE(record == calibrated(straight, {2, 2.5, 3}, 0.1, options));
}

TEST(Calibration, WeighsAPriorAgainstTheData) {
  Options options;
  options.priors["a"] = parse_distribution("normal(1, 0.3)");
  const auto record = calibrated(straight, {2}, 0.4, options);
  EXPECT_NEAR(figure(record, "a", "value"), 1.36, 2e-3);
  EXPECT_NEAR(figure(record, "a", "mean"), 1.36, 0.02);
  EXPECT_NEAR(figure(record, "a", "sd"), 0.24, 0.015);
  EXPECT_NEAR(figure(record, "b", "sd"), 20 / std::sqrt(12), 0.3);
  EXPECT_THAT(record["identifiability"], Contains(HasSubstr("cannot identify b")));
}

TEST(Calibration, StopsAtABoundAndFitsTheRestThere) {
  const auto record = calibrated(straight, {3, 2, 1}, 1, {}, 0);
  EXPECT_EQ(figure(record, "b", "value"), 0);
  EXPECT_NEAR(figure(record, "a", "value"), 2, 0.01);
  EXPECT_THAT(record["warnings"], Contains(HasSubstr("b is at the lower end")));
}

TEST(Calibration, WidensTheIntervalsWhereTheModelCannotFit) {
  const auto record = calibrated(straight, {1, -1, -1, 1}, 0.01);
  // As in a regression, the variance is the sum of squares, 4, over 2 degrees of freedom.
  EXPECT_NEAR(figure(record, "b", "sd"), std::sqrt(2.0 / 5), 0.04);
  EXPECT_THAT(record["warnings"], Contains(HasSubstr("widened")));
}

TEST(Calibration, MatchesQuadratureOnACurvedPosterior) {
  const auto decay = [](double a, double b, double t) { return a * std::exp(-t / b); };
  const std::vector values{4.0, 2.9, 2.1};
  const auto record = calibrated(decay, values, 0.4, {}, 0.1);
  double mass = 0, first = 0, second = 0;
  for (int i = 0; i < 400; ++i)
    for (int j = 0; j < 400; ++j) {
      const double a = 0.1 + 9.9 * (i + 0.5) / 400, b = 0.1 + 9.9 * (j + 0.5) / 400;
      double squares = 0;
      for (int t = 0; t < 3; ++t) squares += std::pow((decay(a, b, t) - values[t]) / 0.4, 2);
      const double density = std::exp(-squares / 2);
      mass += density;
      first += density * b;
      second += density * b * b;
    }
  const double mean = first / mass;
  EXPECT_NEAR(figure(record, "b", "mean"), mean, 0.15);
  EXPECT_NEAR(figure(record, "b", "sd"), std::sqrt(second / mass - mean * mean), 0.15);
  EXPECT_LT(record["fit"]["runs"], 3 * 100);
}

TEST(Calibration, BacksAwayFromWhereTheModelFails) {
  const auto record = calibrated(
      [](double a, double b, double t) {
        if (a > 3.2) throw WorkError("it melts");
        return std::exp(a) + b * t;
      },
      {std::exp(3), std::exp(3) + 2}, 0.01);
  EXPECT_NEAR(figure(record, "a", "value"), 3, 1e-3);
  EXPECT_THAT(test::error_of([] {
                calibrated([](auto...) -> double { throw WorkError("it melts"); }, {1}, 1);
              }),
              HasSubstr("it melts"));
}

TEST(Mixing, MeasuresTheMemoryOfChainsAndTheirDisagreement) {
  RandomStream random(1, "chains");
  Vector samples = Vector::Zero(80'000);
  for (Eigen::Index k = chain_count; k < samples.size(); ++k)
    samples[k] = 0.8 * samples[k - chain_count] + 0.6 * random.normal();
  EXPECT_NEAR(mixing_of(samples).effective_size, 80'000 * (1 - 0.8) / (1 + 0.8), 900);
  EXPECT_LT(mixing_of(samples).r_hat, 1.005);
  for (Eigen::Index k = 0; k < samples.size(); k += chain_count) samples[k] += 2;
  // Two of the eight halves are 2 away from the rest.
  EXPECT_NEAR(mixing_of(samples).r_hat, std::sqrt(1 + 6.0 / 7), 0.03);
}

}  // namespace
}  // namespace fieldcast::updating
