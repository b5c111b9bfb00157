#include "campaign/convergence.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/random.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::campaign {
namespace {

using namespace test;

/// A formula of the cell size and time step, each of which is halved at every level.
class Formula final : public Model {
 public:
  explicit Formula(std::function<double(double, double)> value, double step = 0)
      : value_(std::move(value)), step_(step) {}

  [[nodiscard]] std::vector<Output> outputs() const override { return {{"y"}}; }
  [[nodiscard]] Json provenance() const override { return {}; }
  Result solve(const Request& request) override {
    if (request.fidelity.mesh < coarsest) throw InputError({}, "no coarser mesh");
    const double size = std::ldexp(0.25, -request.fidelity.mesh);
    const double step = std::ldexp(step_, -request.fidelity.time);
    return {.outputs = {value_(size, step)},
            .unknowns = std::llround(std::pow(size, -3)),
            .cell_size = size,
            .time_step = step};
  }

  int coarsest = -2;

 private:
  std::function<double(double, double)> value_;
  double step_;
};

TEST(Extrapolation, RecoversOrderAndLimitFromUnevenSteps) {
  for (const double order : {1.0, 2.0, 3.7}) {
    std::vector<Sample> samples;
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
  const auto judged = extrapolate(std::vector<Sample>{{4, 10.4}, {2, 9.8}, {1, 10.1}});
  EXPECT_EQ(judged.trend, Trend::oscillating);
  EXPECT_FALSE(judged.order);
  EXPECT_GE(judged.error, 0.3);
  EXPECT_LT(judged.error, 2);
}

TEST(Extrapolation, SeesDivergenceThroughTheNoiseOfUnrelatedMeshes) {
  const std::vector<Sample> stresses{{16, 100}, {8, 130}, {4, 135}, {2, 175}, {1, 173}};
  EXPECT_EQ(extrapolate(stresses).trend, Trend::diverging);
  const std::vector<Sample> noise{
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
      std::vector<Sample> samples;
      for (double size = 1; samples.size() < 4; size /= 1.5 + random.uniform() / 2)
        samples.push_back({size, (1 + scatter * random.normal()) * std::pow(size, order)});
      missed += std::abs(samples.back().value) > extrapolate(samples).error ? 1 : 0;
    }
    EXPECT_LT(missed, trials / 50) << "scatter " << scatter;
  }
}

TEST(Convergence, RefinesUntilWithinToleranceAndChoosesTheCheapestMesh) {
  Formula model([](double size, double) { return 1 + size * size; });
  const auto tight = study_convergence(model, {}, {.tolerance = 0.002});
  EXPECT_TRUE(tight.converged());
  EXPECT_EQ(tight.meshes.back().fidelity.mesh, 3);  // The first with an error under 0.002.
  EXPECT_EQ(tight.chosen.mesh, 3);

  const auto loose = study_convergence(model, {}, {.tolerance = 0.3});
  EXPECT_EQ(loose.chosen.mesh, -1);
  EXPECT_GT(loose.outputs[0].chosen_error, 0.25);
}

TEST(Convergence, AddsTheErrorOfTheTimeStep) {
  Formula model([](double size, double step) { return 5 + size * size - step; }, 0.02);
  const auto study = study_convergence(model, {}, {.tolerance = 0.005});
  const auto& output = study.outputs[0];
  EXPECT_TRUE(study.converged());
  EXPECT_GT(study.chosen.time, 0);
  EXPECT_NEAR(output.extrapolated.value(), 5, 1e-9);
  EXPECT_GT(output.error, study.meshes.back().result.time_step);
}

TEST(Convergence, SaysThatASingularOutputDoesNotConverge) {
  for (const double power : {-0.45, -0.01}) {
    Formula model([&](double size, double) { return std::pow(size, power); });
    const auto study = study_convergence(model, {}, {});
    EXPECT_FALSE(study.converged());
    EXPECT_THAT(study.outputs[0].verdict(), HasSubstr("singularity"));
    EXPECT_TRUE(to_record(study)["outputs"]["y"]["error"].is_null());
    EXPECT_EQ(study.chosen.mesh, 0);
  }
}

TEST(Convergence, StopsBeforeAMeshThatIsTooLargeAndClaimsNothingFromTwo) {
  Formula model([](double size, double) { return 1 + size; });
  model.coarsest = 0;
  const auto study = study_convergence(model, {}, {.max_unknowns = 4000});
  EXPECT_EQ(study.meshes.back().result.unknowns, 512);
  EXPECT_THAT(study.limits, testing::ElementsAre(HasSubstr("max_unknowns")));
  EXPECT_FALSE(study.converged());
}

TEST(Convergence, TakesAnAbsoluteToleranceForAValueOfZero) {
  Formula model([](double size, double) { return size * size; });
  EXPECT_THAT(study_convergence(model, {}, {}).outputs[0].verdict(), HasSubstr("absolute"));
  EXPECT_TRUE(study_convergence(model, {}, {.absolute = {{"y", 0.01}}}).converged());
}

}  // namespace
}  // namespace fieldcast::campaign
