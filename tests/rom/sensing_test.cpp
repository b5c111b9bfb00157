#include <fmt/ranges.h>

#include <Eigen/Core>

#include <utility>
#include "core/random.hpp"
#include "runtime/modal/gauge_placement.hpp"
#include "tests/rom/modal_studies.hpp"

namespace fieldcast::test {
namespace {

/// The tower with six strain gauges where the advice puts them, and its full model's state after
/// gusts that the reduction never saw.
struct GaugedTower {
  GaugedTower() {
    const auto bare =
        modal_artifact(modal_tower(outputs, "modes = 5\nband = 0.6"), coarse_tower_geo);
    placement = place_gauges(read_modal_system(bare), ModalFields(bare),
                             {.count = 6, .allowed = [](const auto& at) { return at[2] > 10; }});
    for (std::size_t g = 0; g < placement.gauges.size(); ++g)
      outputs += fmt::format("g{} = {{ quantity = 'strain', at = [{}], direction = [{}] }}\n", g,
                             fmt::join(placement.gauges[g].position, ", "),
                             fmt::join(placement.gauges[g].direction, ", "));
    artifact = modal_artifact(modal_tower(outputs, "modes = 5\nband = 0.6"), coarse_tower_geo);
    system = read_modal_system(artifact);
    // The gauges' noise leaves about 0.7 MPa of error at any instant, and the tests set that
    // against the field of the moment. So this instant is in a gust; at 12 s the stress is only 10
    // MPa.
    const StudyFolder full(pushed_tower(thrust_history, side_history, outputs, 10.5),
                           coarse_tower_geo);
    truth = make_model(fem::make_dynamic_model, full.study)->solve({.keep_fields = true});
    readings.assign(truth.outputs.begin() + 2, truth.outputs.end());
  }

  [[nodiscard]] VirtualSensor sensor() const {
    std::vector<MeasuredOutput> gauges;
    for (std::size_t g = 0; g < readings.size(); ++g) gauges.push_back({2 + g, 1e-6});
    return {system, gauges};
  }

  std::string outputs = R"([outputs]
    top = { quantity = "displacement_x", at = [1.93, 0, 87.6] }
    base = { quantity = "stress_zz", at = [2.92, 0, 6] }
  )";
  Placement placement;
  Artifact artifact;
  ModalSystem system;
  Result truth;
  std::vector<double> readings;
};

const GaugedTower& gauged_tower() {
  static const GaugedTower tower;
  return tower;
}

TEST(VirtualSensing, SixNoisyGaugesGiveTheWholeField) {
  const auto& tower = gauged_tower();
  RandomStream random(1, "noise");
  auto readings = tower.readings;
  for (double& reading : readings) reading += 1e-6 * random.normal();
  auto sensor = tower.sensor();
  ASSERT_EQ(sensor.infer(readings), Status::ok);

  const ModalFields fields(tower.artifact);
  const auto inferred = fields.at(sensor.positions());
  const auto whole = [](const Field& field) {
    return Eigen::ArrayXd::Map(field.values.data(), std::ssize(field.values));
  };
  for (std::size_t i = 0; i < 3; ++i) {
    const auto truth = whole(tower.truth.fields[1 + i]);
    EXPECT_LT((whole(inferred[i]) - truth).abs().maxCoeff(),
              (i == 0 ? 0.01 : 0.02) * truth.abs().maxCoeff())
        << inferred[i].name;
  }
  const double error = (whole(inferred[2]) - whole(tower.truth.fields[3])).matrix().norm();
  EXPECT_THAT(whole(fields.spreads(sensor.distribution())[1]).matrix().norm() / error,
              AllOf(testing::Gt(0.3), testing::Lt(10)));
  EXPECT_NEAR(sensor.estimate(1).mean, tower.truth.outputs[1], 3 * sensor.estimate(1).sd);
}

TEST(VirtualSensing, MissingGaugesWidenTheSpreadAndNoneIsRefused) {
  const auto& tower = gauged_tower();
  auto sensor = tower.sensor();
  auto readings = tower.readings;
  double spread = 0;
  for (double& reading : readings) {
    EXPECT_EQ(sensor.infer(readings), Status::ok);
    EXPECT_GE(sensor.estimate(0).sd, std::exchange(spread, sensor.estimate(0).sd));
    EXPECT_NEAR(sensor.estimate(0).mean, tower.truth.outputs[0], 3 * spread);
    reading = std::nan("");
  }
  EXPECT_EQ(sensor.infer(readings), Status::refused);
  EXPECT_TRUE(std::isnan(sensor.estimate(0).mean));
}

TEST(VirtualSensing, ReadingsInTheWrongUnitAreUncertain) {
  auto readings = gauged_tower().readings;
  readings[2] *= 1e6;
  auto sensor = gauged_tower().sensor();
  EXPECT_EQ(sensor.infer(readings), Status::uncertain);
  EXPECT_THAT(sensor.reason(), HasSubstr("unit"));
}

TEST(GaugePlacement, TheAdviceBeatsEveryRandomLayout) {
  const auto& tower = gauged_tower();
  for (const auto& gauge : tower.placement.gauges) EXPECT_GT(gauge.position[2], 10);
  const ModalFields fields(tower.artifact);
  const auto mean_square = [&](const ModalDistribution& distribution) {
    const auto spread = fields.spreads(distribution)[1].values;
    return product_sum(spread, spread.data());
  };
  const ModalDistribution prior(tower.system);
  auto advised = prior;
  for (std::size_t g = 2; g < 8; ++g)
    advised.observe(tower.system.sensors[g].rows, tower.placement.noise);
  EXPECT_NEAR(std::sqrt(mean_square(advised) / mean_square(prior)) /
                  tower.placement.gauges.back().remaining_error,
              1, 0.02);

  RandomStream random(1, "layouts");
  std::vector<double> row(prior.size());
  for (int layout = 0; layout < 30; ++layout) {
    auto distribution = prior;
    for (int g = 0; g < 6; ++g) {
      fields.strain_row(fields.sites()[random.below(fields.sites().size())], {0, 0, 1}, row);
      distribution.observe(row, tower.placement.noise);
    }
    EXPECT_LT(mean_square(advised), mean_square(distribution));
  }
}

}  // namespace
}  // namespace fieldcast::test
