#include "tests/solid/studies.hpp"

namespace fieldcast::test {
namespace {

TEST(LayerRanks, ABlockSinksIntoItsFoundationByPressureOverModulus) {
  const auto solved = solve_text(fem::make_static_model, part(R"(
    parameters = { cells = 1 }
    foundations = [{ on = "z0", normal = 4e7, shear = 1e7 }]
    loads = [{ on = "z1", pressure = 2e5 }, { on = "z0", force = [3e4, 0, 0] }]
    [outputs]
    down = { quantity = "displacement_z", at = [0.5, 0.5, 0] }
    along = { quantity = "displacement_x", at = [0.5, 0.5, 0] }
    held = { quantity = "reaction_z" })",
                                                              200e9, 0));
  EXPECT_THAT(solved.outputs, each_within(1e-6, {-2e5 / 4e7, 3e4 / 1e7, 2e5}));
}

TEST(SurfaceTerm, AFoundationWithoutShearLetsTheBodySlide) {
  EXPECT_THAT(error_in(fem::make_static_model, part("foundations = [{ on = 'z0', normal = 1e7 }]")),
              HasSubstr("free to slide along x, y"));
}

TEST(LayerRanks, AddedMassMovesOnlyWithTheSurfacesNormal) {
  // A stiff cube of 8,000 kg bounces on its foundation. The fluid beside it does not take part.
  const auto solved = solve_text(fem::make_modal_model, part(R"(
    parameters = { cells = 1 }
    modes = 1
    supports = [{ on = ["x0", "x1"], fix = "x" }, { on = ["y0", "y1"], fix = "y" }]
    foundations = [{ on = "z0", normal = 1e6 }]
    added_masses = [{ on = "z1", mass = "4000 * x" }, { on = "x0", mass = 5000 }])"));
  EXPECT_THAT(solved.lists.at("frequencies"), each_within(1e-5, {std::sqrt(1e6 / 1e4) / (2 * pi)}));
}

}  // namespace
}  // namespace fieldcast::test
