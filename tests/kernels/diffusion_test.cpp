#include "fem/kernels/diffusion.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace fieldcast::kernels {
namespace {

/// An insulated row of unit cells, whose modes are cosines, of a material with u = H and T = 2 H.
class Rod : public testing::Test {
 protected:
  static constexpr int size = 45;

  Rod() {
    for (int i = 0; i < size; ++i) {
      for (int j = std::max(i - 1, 0); j <= std::min(i + 1, size - 1); ++j) {
        columns_.push_back(j);
        values_.push_back(j != i ? -1 : i % (size - 1) == 0 ? 1 : 2);
      }
      starts_.push_back(static_cast<int>(columns_.size()));
    }
    for (int i = 0; i <= EnthalpyTable::pieces; ++i) {
      table_.potential[i] = table_.low + i * table_.step;
      table_.temperature[i] = 2 * table_.potential[i];
    }
  }

  struct Point {
    Point(int mode, double length)
        : length(length), decay(2 - 2 * std::cos(std::numbers::pi * mode / size)) {
      for (int i = 0; i < size; ++i)
        start[i] = std::cos(std::numbers::pi * mode * (i + 0.5) / size);
    }
    double length;
    double decay;
    std::array<double, size> start{}, first_load{}, last_load{}, next{}, temperature{}, defect{};
  };

  [[nodiscard]] Grid grid() const { return {size, volumes_, starts_, columns_, values_}; }

  std::vector<Step> steps_of(std::span<Point> points) {
    std::vector<Step> steps;
    for (auto& p : points)
      steps.push_back({p.length,
                       stages_for(4 * p.length),
                       &table_,
                       p.start.data(),
                       p.first_load.data(),
                       p.last_load.data(),
                       {},
                       p.next.data(),
                       p.temperature.data(),
                       p.defect.data()});
    return steps;
  }

  void advance(std::span<Point> points) {
    Diffusion(grid(), points.size() > 1).advance(steps_of(points));
  }

 private:
  std::vector<double> volumes_ = std::vector<double>(size, 1);
  std::vector<int> starts_{0};
  std::vector<int> columns_;
  std::vector<double> values_;
  EnthalpyTable table_{.low = -2, .step = 1.0 / 1024};
};

TEST_F(Rod, AStepsErrorIsOfThirdOrderAndItsDefectEstimatesIt) {
  std::array points{Point(1, 20), Point(1, 10)};
  advance(points);
  std::array<double, 2> errors{};
  for (int i = 0; i < 2; ++i) {
    const Point& p = points[i];
    errors[i] = p.next[0] - p.start[0] * std::exp(-p.decay * p.length);
    EXPECT_GT(std::abs(p.defect[0] / errors[i]), 1);
    EXPECT_LT(std::abs(p.defect[0] / errors[i]), 2.5);
    EXPECT_NEAR(p.temperature[7], 2 * p.next[7], 1e-12);
  }
  EXPECT_NEAR(std::log2(errors[0] / errors[1]), 3, 0.15);
}

TEST_F(Rod, NoModeGrowsAtAnyLengthOfStep) {
  for (int mode = 1; mode < size; ++mode)
    for (const double length : {0.5, 2.5, 77.0, 1e4}) {
      Point point(mode, length);
      advance({&point, 1});
      EXPECT_LE(std::abs(point.next[0] / point.start[0]), 1) << mode << ' ' << length;
    }
}

TEST_F(Rod, ARisingLoadPutsInExactlyItsHeat) {
  Point point(3, 50);
  point.first_load[4] = 1;
  point.last_load[30] = 2;
  advance({&point, 1});
  double total = 0;
  for (const double enthalpy : point.next) total += enthalpy;
  EXPECT_NEAR(total, 50 * (1 + 2) / 2.0, 1e-9);
}

TEST_F(Rod, PointsInLanesGetWhatTheyWouldAlone) {
  std::vector<Point> points;
  for (int i = 0; i < lane_count - 1; ++i)
    points.emplace_back(i + 2, 0.3 + 5 * i * i).last_load[i] = 0.01;
  advance(points);
  for (const auto& together : points) {
    Point alone = together;
    advance({&alone, 1});
    for (int i = 0; i < size; ++i) {
      EXPECT_NEAR(alone.next[i], together.next[i], 1e-12);
      EXPECT_NEAR(alone.defect[i], together.defect[i], 1e-11);
    }
  }
}

TEST_F(Rod, StepsThatLeaveTheirDataWithTheKernelsGetWhatTheyWouldOtherwise) {
  std::array points{Point(2, 3), Point(5, 7), Point(9, 1)};
  for (auto& point : points) point.last_load[11] = 0.01;
  auto expected = points;
  auto sparse = grid();
  sparse.loaded.resize(size);
  sparse.loaded[11] = true;
  Diffusion diffusion(sparse, true);
  auto steps = steps_of(points);
  std::array<double, 3> withheld{};
  for (int i = 0; i < 3; ++i) {
    steps[i].wants_enthalpy = false;
    steps[i].other_defects = &withheld[i];
  }
  diffusion.advance(steps);
  advance(expected);

  // The first point has ended, the second goes on, and the third tries a shorter step.
  steps[0] = {};
  steps[1].start = Step::Start::last_end;
  steps[2].start = Step::Start::last_start;
  steps[2].length = expected[2].length = 0.9;
  steps[1].wants_enthalpy = steps[2].wants_enthalpy = true;
  expected[1].start = expected[1].next;
  diffusion.advance(steps);
  advance(expected);
  for (const int i : {1, 2}) {
    double squares = 0;
    double given = withheld[i];
    for (int node = 0; node < size; ++node) {
      EXPECT_NEAR(points[i].next[node], expected[i].next[node], 1e-12);
      EXPECT_NEAR(points[i].temperature[node], expected[i].temperature[node], 1e-12);
      squares += std::pow(expected[i].defect[node], 2);
      given += std::pow(points[i].defect[node], 2);
    }
    EXPECT_NEAR(given / squares, 1, 1e-9);
  }
}

}  // namespace
}  // namespace fieldcast::kernels
