#include "runtime/validity/error_budget.hpp"

#include <array>
#include <cmath>

#include "runtime/evaluator.hpp"
#include "runtime/fields.hpp"
#include "tests/runtime/allocations.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

class Budget : public testing::TestWithParam<const char*> {
 protected:
  /// Gives every output the same band, at one site or at the two ends of the box's diagonal.
  [[nodiscard]] Artifact with_mesh(const MeshAllowance& error,
                                   std::vector<AuditMiss> misses = {}) const {
    Allowances allowances{.outputs = std::vector(before.size(), error),
                          .misses = std::move(misses)};
    for (std::size_t j = 0; j < error.levels.size(); ++j)
      allowances.sites.emplace_back(site.size(), static_cast<double>(j));
    auto changed = stored;
    changed.manifest.mesh_error = MeshStudy::studied;
    changed.manifest.allowances = allowances;
    return changed;
  }

  void SetUp() override {
    ASSERT_EQ(plain.predict(point, before, 1).status, Status::ok);
    budget_box(plain.model().inputs()).to_unit(point.data(), site.data());
  }

  Artifact stored =
      load_artifact(source_path("tests/runtime/stored") / (std::string(GetParam()) + ".fcast"));
  Evaluator plain{stored};
  std::vector<double> point = nominal_values(plain.model().inputs());
  std::vector<double> site = std::vector<double>(budget_box(plain.model().inputs()).dimensions());
  std::vector<Estimate> before = std::vector<Estimate>(plain.model().outputs().size());
  std::vector<Estimate> after = before;
};

TEST_P(Budget, OfTheFirstFormatSaysThatTheMeshWasNotStudied) {
  EXPECT_EQ(stored.manifest.mesh_study(), MeshStudy::not_studied);
  EXPECT_TRUE(std::isnan(before[0].mesh));
  EXPECT_EQ(before[0].model, before[0].sd);
}

TEST_P(Budget, AddsTheMeshInQuadratureWithoutAllocating) {
  Evaluator evaluator(with_mesh({.levels = {0.03, 0.03}, .ratios = {0.6, 0.6}}));
  const auto allocated = allocation_count();
  const auto status = evaluator.predict(point, after, 1).status;
  EXPECT_EQ(allocation_count(), allocated);
  EXPECT_EQ(status, Status::ok);
  for (std::size_t i = 0; i < after.size(); ++i) {
    const double mesh = 0.03 * std::abs(before[i].mean) / 1.959964;
    EXPECT_EQ(after[i].mean, before[i].mean);
    EXPECT_EQ(after[i].model, before[i].sd);
    EXPECT_NEAR(after[i].mesh, mesh, 1e-6 * mesh);
    EXPECT_NEAR(after[i].sd, std::hypot(before[i].sd, mesh), 1e-6 * after[i].sd);
    EXPECT_NEAR(after[i].high - after[i].low, 2 * 1.959964 * after[i].sd, 1e-5 * after[i].sd);
  }
}

TEST_P(Budget, BlamesACoarseMeshOrASingularityAndKeepsAPositiveIntervalPositive) {
  Evaluator coarse(with_mesh({.levels = {3}, .ratios = {60}, .positive = true}));
  const auto verdict = coarse.predict(point, after, 1);
  EXPECT_EQ(verdict.status, Status::uncertain);
  EXPECT_TRUE(verdict.blames_full_model());
  EXPECT_THAT(coarse.model().reason(verdict), HasSubstr("60 times its tolerance"));
  for (const auto& estimate : after) EXPECT_EQ(estimate.low > 0, estimate.mean > 0);

  Evaluator singular(with_mesh({.levels = {1e-6}, .ratios = {0.1}, .singular = true}));
  EXPECT_THAT(singular.model().reason(singular.predict(point, after, 1)), HasSubstr("singular"));
}

TEST_P(Budget, WidensAndDoubtsOnlyNearAMiss) {
  const double sd = 10 * (before[0].sd + std::abs(before[0].mean));
  AuditMiss miss{site, site, 0.2, std::vector(before.size(), sd), true};
  const auto verdict_at = [&](double distance) {
    miss.low[0] = miss.high[0] = site[0] + distance;
    return Evaluator(with_mesh({.levels = {0}, .ratios = {0}}, {miss})).predict(point, after, 1);
  };
  EXPECT_EQ(verdict_at(0).cause, Cause::missed_nearby);
  EXPECT_NEAR(after[0].model, sd, 1e-9 * sd);
  // Beside the miss, a surrogate's own limit on its spread decides.
  EXPECT_EQ(verdict_at(0.1).cause,
            stored.manifest.kind == "surrogate" ? Cause::wide_spread : Cause::none);
  EXPECT_GT(after[0].model, sd / 2);
  EXPECT_EQ(verdict_at(0.21).status, Status::ok);
  EXPECT_EQ(after[0].sd, before[0].sd);
}

TEST_P(Budget, NeverSaysOkForAVersionThatFailedItsGate) {
  stored.manifest.quality = QualityRecord{.passed = false};
  Evaluator failed(stored);
  EXPECT_EQ(failed.predict(point, after, 1).cause, Cause::failed_gate);
  EXPECT_EQ(after[0].mean, before[0].mean);
  std::array<Verdict, 1> verdicts;
  failed.predict(point, after, verdicts, 1);
  EXPECT_EQ(verdicts[0].status, Status::uncertain);
  if (!stored.arrays.contains("grid/points")) return;

  const auto fields = make_field_reader(stored);
  std::vector<double> values(fields->size_of(0));
  EXPECT_THAT(
      fields->reason(fields->read_field(0, failed.model().initial_state(), point, values, {})),
      HasSubstr("failed its quality gate"));
}

TEST_P(Budget, ThatDoesNotFitIsDamage) {
  auto damaged = with_mesh({.levels = {1, 1}, .ratios = {1}});
  EXPECT_THAT(error_of([&] { return Evaluator(damaged).surrogate() != nullptr; }),
              HasSubstr("is damaged"));
  auto json = damaged.manifest.json();
  json["allowances"].erase("sites");
  EXPECT_THAT(error_of([&] { static_cast<void>(Manifest::read(json, "")); }),
              HasSubstr("is damaged: its manifest lacks allowances.sites"));
}

TEST(BudgetInMotion, NarrowsAsTheRingingDiesAway) {
  auto artifact = load_artifact(source_path("tests/runtime/stored/format1-modal.fcast"));
  const MeshAllowance error{
      .constant = 1, .slope = 0, .levels = {8}, .ratios = {5}, .at_rest = 0.125};
  std::vector<Estimate> estimates(artifact.manifest.outputs.size());
  artifact.manifest.mesh_error = MeshStudy::studied;
  artifact.manifest.allowances = Allowances{
      .sites = {{0.5}}, .outputs = std::vector(estimates.size(), error), .ringing_speed = 1e-6};
  Evaluator column(artifact);
  EXPECT_NE(column.predict(std::array{-1e4}, estimates, 0.002).status, Status::ok);
  EXPECT_NEAR(estimates[0].mesh, 8 / 1.959964, 1e-5);
  EXPECT_EQ(column.predict(std::array{-1e4}, estimates, 100).status, Status::ok);
  EXPECT_NEAR(estimates[0].mesh, 1 / 1.959964, 1e-5);
}

INSTANTIATE_TEST_SUITE_P(EveryKind, Budget,
                         testing::Values("format1-fields", "format1-modal", "format1-stepping",
                                         "format1-parametric", "format1-components"));

}  // namespace
}  // namespace fieldcast::test
