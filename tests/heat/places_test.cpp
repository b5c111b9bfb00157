#include <numbers>

#include "tests/heat/studies.hpp"

namespace fieldcast::test {
namespace {

TEST(HeatPlacesRanks, AFluxEntersOverItsPatchAndNoFurther) {
  for (const int order : {1, 2}) {
    const auto solved = solve_heat(fmt::format(R"toml(
      order = {}
      parameters = {{ cells = 4, nx = 3, ny = 3, nz = 1 }}
      materials = [{{ conductivity = 40 }}]
      boundaries = [
        {{ name = "sink", where = "z <= 0 && abs(x - 0.42) < 0.03 && abs(y - 0.6) < 0.02", ambient = 10, convection = 500 }},
        {{ name = "spot", where = "z >= 1 && (x - 0.4)^2 + (y - 0.55)^2 < 0.2^2", flux = "300 + 0 * sqrt(0.2^2 - (x - 0.4)^2 - (y - 0.55)^2)" }},
      ]
      [outputs]
      watts = {{ quantity = "heat_flow", of = "spot" }}
      under = {{ quantity = "mean_temperature", where = "z <= 0 && abs(x - 0.42) < 0.03 && abs(y - 0.6) < 0.02" }})toml",
                                               order));
    const double watts = 300 * std::numbers::pi * 0.04;
    EXPECT_NEAR(solved["watts"], watts, 1e-3 * watts);
    EXPECT_NEAR(solved["under"], 10 + watts / (500 * 0.06 * 0.04), 0.03);
  }
}

TEST(HeatPlaces, TheOutsideIsNotASealedCavity) {
  const auto area_of = [](const std::string& where) {
    return solve_heat(fmt::format(R"(
      mesh_size = 0.4
      materials = [{{ conductivity = 40 }}]
      boundaries = [{{ name = "some", where = "{}", flux = 1 }}, {{ where = "z <= 0", temperature = 0 }}]
      [outputs]
      area = {{ quantity = "heat_flow", of = "some" }})",
                                  where),
                      {}, R"(
      SetFactory("OpenCASCADE");
      Box(1) = {0, 0, 0, 1, 1, 1};
      Box(2) = {0.3, 0.3, 0.3, 0.4, 0.4, 0.4};
      BooleanDifference{ Volume{1}; Delete; }{ Volume{2}; Delete; })")["area"];
  };
  const std::string around_cavity = "max(abs(x - 0.5), abs(y - 0.5), abs(z - 0.5)) < 0.25";
  EXPECT_NEAR(area_of("1"), 6, 1e-9);
  EXPECT_NEAR(area_of("z > 0.45"), 1 + 4 * 0.55, 1e-9);
  EXPECT_NEAR(area_of(around_cavity), 0.96, 1e-9);
  EXPECT_NEAR(area_of(around_cavity + " || z >= 1"), 1.96, 1e-9);
}

}  // namespace
}  // namespace fieldcast::test
