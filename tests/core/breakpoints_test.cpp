#include "core/breakpoints.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/study.hpp"

namespace fieldcast {
namespace {

using Kind = Breakpoint::Kind;

std::vector<Breakpoint> breakpoints_of(const std::string& formula) {
  const std::vector<Input> inputs{
      {"u", -10, 90, 40}, {"v", 0, 1, 0.5}, {"w", 1, 1e4, 100, "", true}};
  return find_breakpoints({&formula, 1}, inputs);
}

void expect_values(const std::string& formula, Kind kind, std::vector<double> expected,
                   double margin) {
  std::vector<double> values;
  for (const auto& each : breakpoints_of(formula)) {
    values.push_back(each.value);
    EXPECT_EQ(each.kind, kind) << formula << " at " << each.value;
  }
  std::ranges::sort(values);
  ASSERT_EQ(values.size(), expected.size()) << formula;
  for (std::size_t i = 0; i < values.size(); ++i) EXPECT_NEAR(values[i], expected[i], margin);
}

TEST(Breakpoints, AWindowInTwoInputsIsFoundWhereItIsOpen) {
  int sides = 0;
  for (const auto& each : breakpoints_of("u + (u > 60 && u < 70 && v > 0.1 && v < 0.2 ? 50 : 0)")) {
    if (each.input != 0) continue;
    ++sides;
    EXPECT_NEAR(each.point[1], 0.15, 0.05);
  }
  EXPECT_EQ(sides, 4);
}

TEST(Breakpoints, SmoothFormulasAndOtherTextHaveNone) {
  for (const auto* text : {"2 * u^2 + v", "exp(3 * v) / (u + 40)", "sqrt(v)", "log(w)", "steel",
                           "u.geo", "(u", "u))", "x < 1e-6", "exp(-((x - v) / 0.01)^2)"})
    EXPECT_TRUE(breakpoints_of(text).empty()) << text;
}

TEST(Breakpoints, RowsOfATableAreFoundHoweverClose) {
  expect_values("v * interp(u, -10, 1, 33.3, 1, 33.301, 7, 33.302, 1, 200, 1)", Kind::kink,
                {33.3, 33.301, 33.302}, 0);
  EXPECT_EQ(breakpoints_of("interp(u, 20, 1, 21, 7, 22, 1)").front().value, 21);
}

TEST(Breakpoints, KinksAreFoundWhereNoNumberIsWritten) {
  expect_values("abs(3 * u - 50)", Kind::kink, {50.0 / 3}, 1e-5);
  expect_values("max(log10(w), 1.5)", Kind::kink, {std::pow(10, 1.5)}, 1e-4);
}

TEST(Breakpoints, AStepGivesBothItsSides) {
  expect_values("2 * u > 13 ? 5 : 1", Kind::jump, {6.4999, 6.5001}, 2e-5);
  expect_values("floor(2.5 * v)", Kind::jump, {0.4 - 1e-6, 0.4 + 1e-6, 0.8 - 1e-6, 0.8 + 1e-6},
                2e-7);
}

TEST(Breakpoints, ANarrowPeakGivesItsTopAndItsFeet) {
  const double foot = 2 * std::sqrt(1.5);
  expect_values("1e9 * (1 + 0.01 * exp(-((u - 61) / 2)^2))", Kind::bend, {61 - foot, 61, 61 + foot},
                0.05);
}

TEST(Breakpoints, APeakInTwoInputsIsFoundAtItsTop) {
  const auto top = breakpoints_of("1 + exp(-((u - 7)^2 / 9 + (v - 0.8)^2 / 0.002))").front();
  EXPECT_NEAR(top.point[0], 7, 0.05);
  EXPECT_NEAR(top.point[1], 0.8, 1e-3);
  EXPECT_TRUE(std::isnan(top.point[2]));
}

TEST(Breakpoints, AStudysAreFoundBesideThePlaceAndTheTime) {
  const Study study(Section::parse(R"toml(
inputs.P = { range = [0, 10] }
model.sources = [{ power_density = "x > 0.2 && t < 5 ? min(P, 4) * z : 0" }]
)toml",
                                   "study.toml"));
  const auto found = find_breakpoints(study);
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].value, 4);
}

}  // namespace
}  // namespace fieldcast
