#include "fatigue/spectra.hpp"
#include <cmath>
#include <numbers>
#include "fatigue/record.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

using namespace fatigue;

TEST(Spectra, KaimalHasItsCheckValue) {
  EXPECT_NEAR((Kaimal{12, 2.044, 90}.density(0.1, 0)), 3.8287, 1e-4);
}

TEST(Spectra, JonswapHasItsCheckValues) {
  const Jonswap sea{6, 10, 3.3};
  EXPECT_NEAR(sea.density(0.1), 69.918, 1e-3);
  const Record record(3600, 3);
  const auto surface =
      record.history(record.realise([&](double f) { return sea.density(f); }, {1, "sea"}));
  EXPECT_NEAR(4 * std::sqrt(surface.square().mean()), 6.007, 1e-3);
  EXPECT_EQ(usual_peakedness(4, 7), 5);
  EXPECT_NEAR(usual_peakedness(4, 8), std::exp(1.15), 1e-12);
  EXPECT_EQ(usual_peakedness(0, 8), 1);
}

TEST(Spectra, WaveNumbersSolveTheDispersionRelation) {
  for (const double hertz : {1e-3, 0.05, 0.1, 0.2, 0.49, 0.51, 3.0}) {
    const double number = wave_number(hertz, 20);
    EXPECT_NEAR(std::sqrt(standard_gravity * number * std::tanh(20 * number)) / hertz,
                2 * std::numbers::pi, 1e-10);
  }
}

}  // namespace
}  // namespace fieldcast::test
