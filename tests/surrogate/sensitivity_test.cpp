#include "surrogate/sensitivity.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "tests/support/support.hpp"

namespace fieldcast {
namespace {

using namespace test;
using std::numbers::pi;

Emulator ishigami_with(double a, double stated_error = 0) {
  return {{stated_error}, [a](std::span<const double> points, std::span<double> results) {
            for (std::size_t row = 0; row < results.size(); ++row) {
              const double* x = &points[3 * row];
              results[row] =
                  std::sin(x[0]) * (1 + 0.1 * std::pow(x[2], 4)) + a * std::pow(std::sin(x[1]), 2);
            }
          }};
}

const std::vector<Distribution> ishigami_inputs(3, over_range({.low = -pi, .high = pi}));

/// The exact first-order and total indices for a = 7.
std::array<std::array<double, 2>, 3> ishigami_indices() {
  const double v1 = std::pow(1 + 0.1 * std::pow(pi, 4) / 5, 2) / 2;
  const double v2 = 49.0 / 8;
  const double v13 = 0.01 * std::pow(pi, 8) * 8 / 225;
  const double v = v1 + v2 + v13;
  return {{{v1 / v, (v1 + v13) / v}, {v2 / v, v2 / v}, {0, v13 / v}}};
}

/// How many of the six intervals hold the exact index.
int intervals_that_hold(const std::vector<SobolIndex>& indices) {
  int held = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    const auto [first, total] = ishigami_indices()[i];
    held += indices[i].first.low <= first && first <= indices[i].first.high ? 1 : 0;
    held += indices[i].total.low <= total && total <= indices[i].total.high ? 1 : 0;
  }
  return held;
}

TEST(Sensitivity, FindsTheIndicesOfTheIshigamiFunction) {
  const auto indices = sobol_indices(ishigami_with(7), ishigami_inputs).at(0);
  for (std::size_t i = 0; i < 3; ++i) {
    EXPECT_NEAR(indices[i].first.value, ishigami_indices()[i][0], 0.01);
    EXPECT_NEAR(indices[i].total.value, ishigami_indices()[i][1], 0.01);
    EXPECT_LT(indices[i].total.high - indices[i].total.low, 0.02);
  }
}

TEST(Sensitivity, IntervalsHoldAsOftenAsTheyClaim) {
  int held = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed)
    held +=
        intervals_that_hold(sobol_indices(ishigami_with(7), ishigami_inputs, {1024, seed}).at(0));
  EXPECT_GT(held, 0.92 * 600);
}

TEST(Sensitivity, IntervalsAllowForTheEmulatorsOwnError) {
  EXPECT_LT(intervals_that_hold(sobol_indices(ishigami_with(6), ishigami_inputs).at(0)), 3);
  const double error = std::sqrt(1.0 / 8);  // Of sin^2, about its mean.
  EXPECT_EQ(intervals_that_hold(sobol_indices(ishigami_with(6, error), ishigami_inputs).at(0)), 6);
}

TEST(Sensitivity, AConstantOutputOwesNothingToAnyInput) {
  const Emulator constant{
      {0}, [](auto, std::span<double> results) { std::fill(results.begin(), results.end(), 0.1); }};
  EXPECT_EQ(sobol_indices(constant, ishigami_inputs).at(0).at(0).total.high, 0);
}

TEST(Sensitivity, AMainEffectAveragesOverTheOtherInputs) {
  const auto effect = main_effects(ishigami_with(7), ishigami_inputs).at(1);
  for (std::size_t i = 0; i < effect.values.size(); ++i)
    EXPECT_NEAR(effect.means[0][i], 7 * std::pow(std::sin(effect.values[i]), 2), 0.1);
}

}  // namespace
}  // namespace fieldcast
