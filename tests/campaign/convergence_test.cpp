#include "campaign/convergence/convergence.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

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
