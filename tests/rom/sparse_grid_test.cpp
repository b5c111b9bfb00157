#include "rom/parametric/sparse_grid.hpp"
#include <cmath>
#include "tests/rom/unseen_point.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

TEST(SparseGrid, SpendsItsPointsOnTheInputsThatBend) {
  const auto function = [](std::span<const double> x) {
    return Eigen::VectorXd::Constant(1, x[0] + 3 * x[1] + x[2] / x[3] + std::log(x[4])).eval();
  };
  const std::vector<Input> axes{{"a", -1, 1},
                                {"b", 1, 1e3, 10, "", true},
                                {"c", 0, 1},
                                {"d", 1, 2, 1.5},
                                {"e", 1e-3, 1, 0.1, "", true}};
  rom::SparseGrid grid(axes, function, Eigen::VectorXd::Ones(1));
  EXPECT_TRUE(grid.refine(1e-9, 1000));
  EXPECT_LT(grid.points(), 120);
  const auto interpolant = grid.interpolant(0, 0, 1);
  std::vector<double> table(axes.size() * interpolant.nodes.size());
  for (int i = 0; i < 20; ++i) {
    const auto point = unseen_point(axes, i);
    double value = 0;
    interpolant.evaluate(point, table, {&value, 1});
    EXPECT_NEAR(value, function(point)[0], 1e-7);
  }
}

TEST(SparseGrid, OnceWidenedFindsWhatTwoInputsDoOnlyTogether) {
  // At the first point, far from the peak, it is linear in the depth.
  const auto function = [](std::span<const double> x) {
    const double peak = std::exp(-std::pow((x[0] - 0.1) / 0.1, 2));
    return Eigen::VectorXd::Constant(
               1, x[0] * x[1] + x[1] * x[1] * peak + std::sin(9 * x[0]) * x[1] + peak)
        .eval();
  };
  const std::vector<Input> axes{{"place", 0, 1}, {"depth", 0, 1}};
  rom::SparseGrid grid(axes, function, Eigen::VectorXd::Ones(1));
  grid.widen();
  EXPECT_TRUE(grid.refine(1e-6, 1000));
  const auto interpolant = grid.interpolant(0, 0, 1);
  std::vector<double> table(axes.size() * interpolant.nodes.size());
  for (int i = 0; i < 40; ++i) {
    const auto point = unseen_point(axes, i);
    double value = 0;
    interpolant.evaluate(point, table, {&value, 1});
    EXPECT_NEAR(value, function(point)[0], 1e-4);
  }
}

}  // namespace
}  // namespace fieldcast::test
