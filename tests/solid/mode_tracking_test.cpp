#include "fem/solid/modes/mode_tracking.hpp"
#include "tests/solid/studies.hpp"

namespace fieldcast::test {
namespace {

class ModeTracking : public testing::Test {
 protected:
  /// The first two modes of a cantilever of a given depth in z, when its width in y is `width`.
  static Solved at(double nominal, double width, int cells = 1, double depth = 0.02) {
    const StudyFolder beam(part(clamped + fmt::format(R"(
      modes = 2
      mesh_size = 0.03
      parameters = {{ b = "b", cells = {}, c = {}, nx = 12, ny = 1, nz = 1 }}
      [inputs]
      b = {{ range = [0.001, 0.2], nominal = {} }}
      [outputs]
      first = {{ quantity = "frequency", mode = 1 }}
      second = {{ quantity = "frequency", mode = 2 }})",
                                                      cells, depth, nominal),
                                200e9, 0));
    return solve(*make_model(fem::make_modal_model, beam.study), {{width}});
  }
  static auto beams(double a, double b) {
    return each_within(5e-3, {cantilever_frequency(a), cantilever_frequency(b)});
  }
};

TEST_F(ModeTracking, KeepsEachShapeThroughACrossing) {
  for (const double width : {0.012, 0.02, 0.02001, 0.03})
    EXPECT_THAT(at(0.015, width).outputs, beams(width, 0.02));
  EXPECT_THAT(at(0.015, 0.03).lists.at("frequencies"), beams(0.02, 0.03));
}

TEST_F(ModeTracking, FindsAShapeThatHasRisenAboveTheModesComputed) {
  EXPECT_THAT(at(0.015, 0.001, 1, 0.05).outputs, beams(0.001, 0.05));
}

TEST_F(ModeTracking, FollowsAnEqualPairInOrder) {
  EXPECT_THAT(at(0.02, 0.025).outputs, beams(0.02, 0.025));
  EXPECT_THAT(at(0.02, 0.015).outputs, beams(0.015, 0.02));
}

TEST_F(ModeTracking, FollowsShapesOntoAFreshMesh) {
  const auto narrow = at(0.025, 0.003, 0);
  EXPECT_THAT(narrow.notes, testing::Contains(HasSubstr("meshed afresh")));
  EXPECT_THAT(narrow.outputs, beams(0.02, 0.003));
}

/// The heirs of two modes whose shapes have turned by an angle, given the ratios of their
/// frequencies before and after.
std::vector<int> heirs_after_turning(double degrees, double before, double after) {
  const double c = std::cos(degrees * std::numbers::pi / 180);
  const double s = std::sin(degrees * std::numbers::pi / 180);
  return fem::track_modes({Eigen::Vector2d(1, before * before), Eigen::Vector2d(1, after * after),
                           Eigen::Matrix2d::Identity(), Eigen::Matrix2d{{c, s}, {-s, c}}},
                          std::vector{0, 1})
      .modes;
}

TEST_F(ModeTracking, ModesThatVeerKeepTheirOrderAndThoseThatGrazeKeepTheirShapes) {
  for (const double degrees : {10, 45, 60, 75})
    EXPECT_THAT(heirs_after_turning(degrees, 1.4, 1.4), testing::ElementsAre(0, 1)) << degrees;
  EXPECT_THAT(heirs_after_turning(89, 1.4, 1.4), testing::ElementsAre(1, 0));
  EXPECT_THAT(heirs_after_turning(75, 1.4, 1.03), testing::ElementsAre(1, 0));
  EXPECT_THAT(heirs_after_turning(75, 1.03, 1.4), testing::ElementsAre(1, 0));
}

/// A cantilever whose tip is held in z by a spring goes from free to propped, and its modes in y
/// stay as they are. The roots are those of Euler and Bernoulli's beam.
TEST_F(ModeTracking, FollowsShapesThatChangeGraduallyPastUncoupledOnes) {
  const StudyFolder beam(part(clamped + R"(
    parameters = { b = 0.02, c = 0.012, cells = 1, nx = 16, ny = 1, nz = 1 }
    springs = [{ on = "x1", stiffness = { z = "k" } }]
    [inputs]
    k = { range = [1, 1e9], nominal = 1, scale = "log" }
    [outputs]
    z1 = { quantity = "frequency", mode = 1 }
    y1 = { quantity = "frequency", mode = 2 }
    z2 = { quantity = "frequency", mode = 3 }
    y2 = { quantity = "frequency", mode = 4 })",
                              200e9, 0));
  std::vector<Request> sweep;
  for (int step = 0; step <= 36; ++step) sweep.push_back({{std::pow(10, step / 4.0)}});
  const auto model = make_model(fem::make_modal_model, beam.study);
  const auto results = model->run(sweep);
  for (std::size_t i = 1; i < results.size(); ++i) {
    ASSERT_EQ(results[i].failure, "");
    for (const int z : {0, 2})
      EXPECT_GT(results[i].outputs[z], 0.99999 * results[i - 1].outputs[z]);
    for (const int y : {1, 3}) EXPECT_NEAR(results[i].outputs[y] / results[0].outputs[y], 1, 1e-5);
  }
  const auto bending = [](double depth, double root) {
    return cantilever_frequency(depth) * std::pow(root / 1.87510, 2);
  };
  const auto propped = each_within(5e-3, {bending(0.012, 3.92660), bending(0.02, 1.87510),
                                          bending(0.012, 7.06858), bending(0.02, 4.69409)});
  EXPECT_THAT(results.back().outputs, propped);
  EXPECT_THAT(model->solve(sweep.back()).outputs, propped);
}

}  // namespace
}  // namespace fieldcast::test
