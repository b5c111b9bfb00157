#include "runtime/modal/oscillators.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "core/random.hpp"
#include "runtime/artifact.hpp"
#include "runtime/fields.hpp"
#include "runtime/stepper.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

using Motion = std::array<double, 2>;

Motion advanced(double eigenvalue, double rate, Motion motion, double force, double seconds) {
  Oscillators mode(1);
  mode.set(0, eigenvalue, rate);
  mode.advance(motion, {&force, 1}, seconds);
  return motion;
}

/// By the classical Runge-Kutta rule.
Motion integrated(double eigenvalue, double rate, Motion motion, double force, double seconds) {
  constexpr int steps = 20'000;
  const double h = seconds / steps;
  const auto slope = [&](const Motion& direction, double length) -> Motion {
    const double q = motion[0] + length * direction[0], v = motion[1] + length * direction[1];
    return {v, force - rate * v - eigenvalue * q};
  };
  for (int step = 0; step < steps; ++step) {
    const auto a = slope({}, 0), b = slope(a, h / 2), c = slope(b, h / 2), d = slope(c, h);
    for (int i = 0; i < 2; ++i) motion[i] += h / 6 * (a[i] + 2 * b[i] + 2 * c[i] + d[i]);
  }
  return motion;
}

TEST(Oscillators, OneStepIsExactForAnyDampingAndLength) {
  RandomStream random(1, "oscillators");
  for (const double eigenvalue : {0.0, 1e-9, 4.0})
    for (const double rate : {0.0, 1e-9, 0.1, 4 - 1e-9, 4.0, 4 + 1e-9, 60.0})
      for (const double seconds : {1e-6, 0.04, 0.13, 7.0}) {
        const Motion start{random.normal(), random.normal()};
        const double force = random.normal();
        EXPECT_THAT(advanced(eigenvalue, rate, start, force, seconds),
                    testing::Pointwise(testing::DoubleNear(1e-10),
                                       integrated(eigenvalue, rate, start, force, seconds)))
            << eigenvalue << " " << rate << " " << seconds;
      }
}

TEST(Oscillators, AVeryLongStepSettlesAtTheStaticDeflection) {
  for (const double rate : {0.1, 4.0, 1e9})
    EXPECT_THAT(advanced(4, rate, {3, 1}, 2, 1e15),
                testing::Pointwise(testing::DoubleNear(1e-12), Motion{0.5, 0}));
}

TEST(Oscillators, AtResonanceTheMotionLagsByAQuarterTurn) {
  const double eigenvalue = 4 * std::numbers::pi * std::numbers::pi;
  Oscillators mode(1);
  mode.set(0, eigenvalue, 2 * 0.02 * std::sqrt(eigenvalue));
  EXPECT_NEAR(std::abs(mode.receptance(0, 1) * eigenvalue - std::complex(0.0, -25.0)), 0, 1e-12);
  EXPECT_DOUBLE_EQ(mode.receptance(0, 0).real(), 1 / eigenvalue);
}

TEST(StoredModalModel, StillMovesAsItsMassOnItsSpring) {
  // A tonne on 1e9 N/m, in equilibrium under 5 kN.
  const auto model =
      make_stepper(load_artifact(source_path("tests/runtime/stored/format1-modal.fcast")));
  std::vector state(model->initial_state().begin(), model->initial_state().end());
  const std::array push{-2e3};
  std::array<Estimate, 3> estimates;
  model->step(state, push, 0.004);
  model->read(state, push, estimates);
  const auto [position, velocity] = integrated(1e6, 100, {5e-6, 0}, -2, 0.004);
  EXPECT_NEAR(estimates[0].mean, position, 1e-9);
  EXPECT_NEAR(estimates[2].mean, velocity, 1e-6);
}

TEST(StoredModalModel, AFieldAtAnOutputsPlaceIsThatOutput) {
  auto artifact = load_artifact(source_path("tests/runtime/stored/format1-modal.fcast"));
  EXPECT_THAT(error_of([&] { static_cast<void>(make_field_reader(artifact)); }),
              HasSubstr("fields = false"));
  // One node, which moves along z as the first output does.
  add_grid(artifact, {{0, 0, 1}});
  auto& moved = artifact.arrays["fields/displacement"].values;
  for (const double value : artifact.arrays["sensors/0"].values)
    moved.insert(moved.end(), {0, 0, value});
  artifact.arrays["fields/stress"].values.resize(2 * moved.size());
  artifact.arrays["fields/sites"] = {};

  const auto model = make_stepper(artifact);
  const std::vector state(model->initial_state().size(), 1e-4);
  const std::array push{3e3};
  std::array<Estimate, 3> estimates;
  std::array<double, 3> mean{}, sd{};
  EXPECT_EQ(make_field_reader(artifact)->read_field(0, state, push, mean, sd).status,
            model->read(state, push, estimates).status);
  EXPECT_NEAR(mean[2] / estimates[0].mean, 1, 1e-12);
  EXPECT_NEAR(sd[2] / estimates[0].sd, 1, 1e-12);
}

}  // namespace
}  // namespace fieldcast::test
