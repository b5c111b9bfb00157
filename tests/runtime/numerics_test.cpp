#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "runtime/surrogate/kernel.hpp"
#include "runtime/surrogate/neighbours.hpp"
#include "runtime/surrogate/warp.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

double textbook_profile(Profile profile, double r) {
  const double root3 = std::sqrt(3.0) * r, root5 = std::sqrt(5.0) * r;
  const std::array values{std::exp(-r * r / 2), 1 / (1 + r * r / 2),
                          (1 + root5 + root5 * root5 / 3) * std::exp(-root5),
                          (1 + root3) * std::exp(-root3), std::exp(-r)};
  return values.at(static_cast<std::size_t>(profile));
}

TEST(Kernel, MatchesTheTextbookFormulas) {
  RandomStream random(1, "kernel");
  Rows centres(2, 101);
  for (std::size_t j = 1; j < centres.length(); ++j)
    for (const int axis : {0, 1})
      centres[axis][j] = random.normal() * std::exp(2 * random.normal());
  const std::array origin{0.0, 0.0};
  AlignedVector radial(centres.stride()), additive(centres.stride());
  for (std::size_t index = 0; index < profile_names.size(); ++index) {
    const auto profile = static_cast<Profile>(index);
    Kernel{profile, 2}.correlate(origin.data(), centres, 101, radial.data());
    Kernel{profile, 2, {0.25, 0.5}}.correlate(origin.data(), centres, 101, additive.data());
    for (std::size_t j = 0; j < centres.length(); ++j) {
      const double a = std::abs(centres[0][j]), b = std::abs(centres[1][j]);
      EXPECT_NEAR(radial[j], textbook_profile(profile, std::hypot(a, b)), 1e-15);
      EXPECT_NEAR(
          additive[j],
          (0.75 + textbook_profile(profile, a) / 4) * (1 + textbook_profile(profile, b)) / 2,
          1e-15);
    }
  }
}

TEST(Warp, HoldsPowersAndLogarithmsAndInvertsThem) {
  const double decade = std::log(10.0);
  for (const double x : {1.0, 2.5, 7.0, 10.0}) {
    const double t = (x - 1) / 9;
    EXPECT_NEAR(Warp(decade, 0)(t), std::log10(x), 1e-14);
    EXPECT_NEAR(Warp(decade, -2 * decade)(t), (1 - 1 / (x * x)) / 0.99, 1e-14);
    EXPECT_NEAR(Warp(3, -1).inverse()(Warp(3, -1)(t)), t, 1e-14);
  }
}

TEST(Warp, StaysFiniteAndRisingFarOutside) {
  for (const Warp warp : {Warp(8, -8), Warp(-8, 8), Warp(12, 0), Warp(0, 12)})
    for (int t = -50; t < 50; ++t) {
      EXPECT_TRUE(std::isfinite(warp(t)));
      EXPECT_LE(warp(t), warp(t + 1));
    }
}

TEST(NeighbourTree, AgreesWithASearchOfEveryPoint) {
  RandomStream random(1, "tree");
  std::vector<double> points(3 * 1000);
  for (auto& value : points) value = std::round(20 * random.uniform());  // With many ties.
  const NeighbourTree tree(points, 3);
  std::vector<Neighbour> nearest(10);
  for (std::size_t query = 0; query < 30; ++query) {
    std::vector<std::pair<double, std::size_t>> all;
    for (std::size_t i = 0; i < tree.size(); ++i) {
      all.emplace_back(0, i);
      for (int k = 0; k < 3; ++k) all[i].first += std::pow(tree.point(i)[k] - points[query + k], 2);
    }
    std::sort(all.begin(), all.end());
    tree.find(&points[query], nearest);
    for (std::size_t i = 0; i < nearest.size(); ++i) EXPECT_EQ(nearest[i].index, all[i].second);
  }
}

}  // namespace
}  // namespace fieldcast::test
