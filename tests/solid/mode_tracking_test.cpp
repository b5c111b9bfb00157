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

TEST_F(ModeTracking, ReportsAShapeThatTwoModesShare) {
  const double half = std::sqrt(0.5);
  const auto followed =
      fem::follow_modes({Eigen::Vector2d(1, 2), Eigen::Vector2d(1, 2), Eigen::Matrix2d::Identity(),
                         Eigen::Matrix2d{{half, half}, {-half, half}}},
                        std::vector{1});
  EXPECT_EQ(followed.lost, 1);
}

}  // namespace
}  // namespace fieldcast::test
