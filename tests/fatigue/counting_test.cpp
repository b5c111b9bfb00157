#include <cmath>
#include <map>
#include <numbers>

#include "fatigue/rainflow.hpp"
#include "fatigue/record.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

using namespace fatigue;

using fem::SnCurve;

SnCurve curve_from(const std::string& text) {
  return SnCurve(Section::parse("curve = " + text, "study.toml").at("curve"));
}

std::map<double, double> counts_by_range(const std::vector<Cycle>& cycles) {
  std::map<double, double> counts;
  for (const auto& cycle : cycles) counts[cycle.range] += cycle.count;
  return counts;
}

TEST(Rainflow, CountsTheExampleOfAstmE1049) {
  const std::map<double, double> expected{{3, 0.5}, {4, 1.5}, {6, 0.5}, {8, 1}, {9, 0.5}};
  const std::vector<double> reversals{-2, 1, -3, 5, -1, 3, -4, 4, -2};
  const std::vector<double> sampled{-2, -2, 0, 1, 1, -3, 0, 0, 2, 5, -1, 3, -4, 4, -2, -2};
  EXPECT_EQ(counts_by_range(rainflow(reversals)), expected);
  EXPECT_EQ(counts_by_range(rainflow(sampled)), expected);
}

TEST(Rainflow, AStillHistoryHasNoCycles) {
  EXPECT_TRUE(rainflow({}).empty());
  EXPECT_EQ(equivalent_range(periodic_rainflow(std::vector{2.0, 2.0}), 4, 600), 0);
}

TEST(Rainflow, APeriodCountsWhatOneMoreRepeatAdds) {
  RandomStream random(1, "history");
  std::vector<double> period(200), repeated;
  for (double& value : period) value = static_cast<double>(random.below(50));
  for (int i = 0; i < 2; ++i) repeated.insert(repeated.end(), period.begin(), period.end());
  auto expected = counts_by_range(rainflow(repeated));
  for (const auto& cycle : periodic_rainflow(period)) expected[cycle.range] += cycle.count;
  repeated.insert(repeated.end(), period.begin(), period.end());
  EXPECT_EQ(counts_by_range(rainflow(repeated)), expected);
}

TEST(Rainflow, TheEquivalentRangeDoesTheSameDamage) {
  const std::vector<Cycle> cycles{{90e6, 1}, {30e6, 0.5}};
  const auto curve = curve_from("[{ slope = 4, log_a = 14 }]");
  EXPECT_NEAR(600 / curve.life(equivalent_range(cycles, 4, 600)) / miner_sum(cycles, curve, 1), 1,
              1e-12);
}

TEST(SnCurve, CurveDHasItsPublishedLivesAndKnees) {
  EXPECT_NEAR(curve_from("'D-air'").life(100e6), 1.4588e6, 100);
  EXPECT_NEAR(curve_from("'D-air'").life(40e6), 3.9418e7, 1e3);
  EXPECT_NEAR(curve_from("'D-air'").life(52.63e6), 1e7, 1e4);
  EXPECT_NEAR(curve_from("'D-seawater'").life(83.43e6), 1e6, 1e3);
  EXPECT_NEAR(std::log10(curve_from("'D-corrosion'").life(10e6)), 8.687, 1e-12);
}

}  // namespace
}  // namespace fieldcast::test
