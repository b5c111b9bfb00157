#include "campaign/designs/design.hpp"

#include <cmath>
#include <set>

#include "campaign/designs/latin_hypercube.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::campaign {
namespace {

using namespace test;

constexpr const char* two_inputs =
    "inputs.a.range = [0, 4]\ninputs.k = { range = [1, 100], scale = 'log' }\n[design]\n";

std::vector<Point> points_of(const std::string& design,
                             const std::filesystem::path& file = "s.toml") {
  const Study study(Section::parse(two_inputs + design, file));
  const auto read = read_design(study);
  study.root.reject_unknown_keys();
  return design_points(read.value(), study.inputs);
}

double smallest_distance(const std::vector<Point>& points) {
  double smallest = INFINITY;
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      double square = 0;
      for (std::size_t k = 0; k < points[i].size(); ++k)
        square += std::pow(points[i][k] - points[j][k], 2);
      smallest = std::min(smallest, square);
    }
  }
  return std::sqrt(smallest);
}

TEST(LatinHypercube, HasOnePointInEveryIntervalOfEveryAxis) {
  for (const std::size_t count : {1, 2, 3, 8, 9, 57}) {
    for (const std::size_t dimensions : {1, 2, 7}) {
      const auto points = latin_hypercube(count, dimensions, count);
      for (std::size_t axis = 0; axis < dimensions; ++axis) {
        std::set<std::size_t> intervals;
        for (const auto& point : points)
          intervals.insert(static_cast<std::size_t>(point[axis] * static_cast<double>(count)));
        EXPECT_EQ(intervals.size(), count);
        EXPECT_EQ(*intervals.rbegin(), count - 1);
      }
    }
  }
}

// SMT 2.10's ESE optimiser reaches 0.69 and 0.46 at these sizes.
TEST(LatinHypercube, KeepsPointsFurtherApartThanSmtDoes) {
  EXPECT_GT(smallest_distance(latin_hypercube(100, 8, 1)), 0.69);
  EXPECT_GT(smallest_distance(latin_hypercube(500, 8, 1)), 0.46);
}

TEST(Design, FollowsItsSeed) {
  for (const std::string type : {"type = 'lhs'\n", "type = 'sobol'\n"}) {
    EXPECT_EQ(points_of(type + "seed = 4"), points_of(type + "seed = 4"));
    EXPECT_NE(points_of(type + "seed = 4"), points_of(type + "seed = 5"));
  }
}

TEST(Design, SobolPointsFillAGridAndMoreExtendFewer) {
  const auto few = points_of("type = 'sobol'\npoints = 16");
  std::set<std::pair<int, int>> cells;
  for (const auto& point : few) cells.emplace(point[0], 2 * std::log10(point[1]));
  EXPECT_EQ(cells.size(), 16);

  auto many = points_of("type = 'sobol'\npoints = 40");
  many.resize(16);
  EXPECT_EQ(many, few);
}

TEST(Design, AFactorialReachesTheEndsOnEachInputsScale) {
  EXPECT_EQ(points_of("type = 'factorial'\nlevels = { a = 2, k = 3 }"),
            (std::vector<Point>{{0, 1}, {0, 10}, {0, 100}, {4, 1}, {4, 10}, {4, 100}}));
  EXPECT_EQ(points_of("type = 'factorial'\npoints = 25").size(), 25);
  EXPECT_EQ(points_of("type = 'factorial'\npoints = 24").size(), 16);
  EXPECT_THAT(error_of([] { points_of("type = 'factorial'\nlevels = 5000"); }), HasSubstr("limit"));
}

TEST(Design, ATableIsMatchedByNameAndMustLieInTheRanges) {
  const Scratch scratch;
  const auto from_table = [&](const char* rows) {
    scratch.write("points.csv", rows);
    return points_of("type = 'table'\nfile = 'points.csv'", scratch.path() / "s.toml");
  };
  EXPECT_EQ(from_table("note;k;a\r\nx;2,5;1\r\ny;100;0\r\n"),
            (std::vector<Point>{{1, 2.5}, {0, 100}}));
  EXPECT_THAT(error_of([&] { from_table("a,k\n1,2\n5,2\n"); }),
              AllOf(HasSubstr("points.csv:3"), HasSubstr("from 0 to 4")));
}

TEST(Design, ConstraintsLeaveTheFullCountOfWellSpreadPoints) {
  for (const std::string type : {"lhs", "sobol"}) {
    auto points =
        points_of(fmt::format("type = '{}'\npoints = 30\nconstraints = ['a < log10(k)']", type));
    ASSERT_EQ(points.size(), 30);
    for (auto& point : points) {
      EXPECT_LT(point[0], std::log10(point[1]));
      point = {point[0] / 4, std::log10(point[1]) / 2};
    }
    // A quarter of the square has room for 30 points about 0.1 apart.
    if (type == "lhs") {
      EXPECT_GT(smallest_distance(points), 0.06);
    }
  }
  EXPECT_EQ(points_of("type = 'factorial'\nconstraints = 'a * k <= 20'").size(), 6);
  EXPECT_THAT(error_of([] { points_of("type = 'factorial'\nconstraints = 'a > 9'"); }),
              HasSubstr("no point"));
  EXPECT_THAT(error_of([] { points_of("constraints = ['a == k']"); }),
              HasSubstr("next to nothing"));
}

TEST(Design, WholeNumbersGetEqualSharesAndNoTwins) {
  const auto design_of = [](const std::string& text) {
    const Study study(
        Section::parse("inputs.n = { range = [2, 5], integer = true }\n" + text, "s.toml"));
    return design_points(read_design(study).value(), study.inputs);
  };
  std::map<double, int> counts;
  for (const auto& point : design_of("inputs.x.range = [0, 1]\ndesign.points = 20"))
    ++counts[point[0]];
  EXPECT_EQ(counts, (std::map<double, int>{{2, 5}, {3, 5}, {4, 5}, {5, 5}}));
  EXPECT_THAT(design_of("design.points = 9"),
              testing::UnorderedElementsAre(Point{2}, Point{3}, Point{4}, Point{5}));
}

TEST(LatinHypercube, StaysLatinAndSpreadWhenItIsTripled) {
  auto points = latin_hypercube(20, 4, 1);
  const auto more = latin_hypercube(40, 4, 1, points);
  points.insert(points.end(), more.begin(), more.end());
  for (std::size_t axis = 0; axis < 4; ++axis) {
    std::set<int> intervals;
    for (const auto& point : points) intervals.insert(static_cast<int>(60 * point[axis]));
    EXPECT_EQ(intervals.size(), 60);
  }
  EXPECT_GT(smallest_distance(points), 0.75 * smallest_distance(latin_hypercube(60, 4, 1)));
}

}  // namespace
}  // namespace fieldcast::campaign
