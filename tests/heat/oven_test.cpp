#include <cmath>
#include <complex>

#include "fem/heat/skin.hpp"
#include "fem/mesh/geometry.hpp"
#include "fem/mesh/selection.hpp"
#include "tests/heat/studies.hpp"

namespace fieldcast::test {
namespace {

using fem::make_heat_model;

/// The figures are those of a radial finite-volume model of the same line, in enthalpy.
TEST(Oven, MatchesTheReferenceLineZoneByZone) {
  constexpr std::array surface{533.5, 769.5, 963.1, 1118.2, 1216.7};
  constexpr std::array core{339.2, 618.8, 742.3, 1045.9, 1216.4};
  std::string outputs = "[outputs]\n";
  for (int zone = 0; zone < 5; ++zone)
    for (const auto& [name, y] : {std::pair{"surface", 0.05}, {"core", 0.0}})
      outputs +=
          fmt::format("{}{} = {{ quantity = 'temperature', at = [-0.5, {}, 0], time = {} }}\n",
                      name, zone, y, (4 * zone + 4.5) / 0.04);
  const auto solved = solve(make_heat_model, example("oven", {{"[outputs]\n", outputs}}));
  for (int zone = 0; zone < 5; ++zone) {
    const auto name = std::to_string(zone);
    EXPECT_NEAR(solved["surface" + name], surface[zone], 2);
    EXPECT_NEAR(solved["core" + name], core[zone], 2);
    RecordProperty("zone" + name,
                   fmt::format("{:.1f} {:.1f}", solved["surface" + name], solved["core" + name]));
  }
  EXPECT_NEAR(solved["energy"] / (2700e3 / 0.8 / 0.04), 1, 1e-6);
  EXPECT_LT(solved.figures.at("energy_imbalance"), 1e-6);
}

/// From: bench/heat/fenicsx_oven.py --shape square --refinement 1.34 --layers 128
TEST(Oven, ASquareBilletMatchesFenicsxAtItsCornersAndEnds) {
  const std::map<std::string, double> fenicsx{
      {"zone2_nose_core", 572.52}, {"zone2_nose_face", 730.53}, {"zone2_nose_corner", 747.08},
      {"zone2_core", 594.62},      {"zone2_face", 745.23},      {"zone2_corner", 761.65},
      {"zone2_tail_core", 577.69}, {"zone2_tail_face", 732.67}, {"zone2_tail_corner", 747.21},
      {"exit_nose_core", 1020.97}, {"exit_nose_face", 1076.03}, {"exit_nose_corner", 984.61},
      {"exit_core", 1177.14},      {"exit_face", 1210.97},      {"exit_corner", 1091.98},
      {"exit_tail_core", 1024.41}, {"exit_tail_face", 1077.51}, {"exit_tail_corner", 986.36}};
  const auto solved = solve(make_heat_model, example("oven-billet"));
  for (const auto& [name, temperature] : fenicsx) EXPECT_NEAR(solved[name], temperature, 1) << name;
  EXPECT_LT(solved.figures.at("energy_imbalance"), 1e-6);
}

TEST(Oven, ImplicitStepsOnQuadraticCellsAgreeWithExplicitOnes) {
  const auto solve_with = [](const std::string& order, const std::string& mesh) {
    const std::string outputs = R"([outputs]
      core = { quantity = "temperature", at = [-0.5, 0, 0] }
      surface = { quantity = "temperature", at = [-0.5, 0.05, 0] }
      #)";
    auto text = read_file(source_path("examples/oven.toml"));
    const auto old_outputs =
        text.substr(text.find("[outputs]"), text.find("energy = ") - text.find("[outputs]"));
    return solve(make_heat_model, example("oven", {{"order = 1", order},
                                                   {"length = 1 }", mesh},
                                                   {"21 / speed", "2.4 / speed"},
                                                   {old_outputs, outputs}}));
  };
  const auto linear = solve_with("order = 1", "length = 1 }");
  const auto quadratic =
      solve_with("order = 2", "faceted = 0, around = 8, radial = 5, layers = 4 }");
  EXPECT_NEAR(quadratic["core"], linear["core"], 1.5);
  EXPECT_NEAR(quadratic["surface"], linear["surface"], 1.5);
  EXPECT_LT(quadratic.figures.at("energy_imbalance"), 1e-5);
}

TEST(Oven, AnOverheatedBarFailsItsPoint) {
  const auto study = example("oven");
  const Request request{{0.095, 150, 850e3, 850e3, 780e3, 700e3, 630e3, 0.036}};
  EXPECT_THAT(make_model(make_heat_model, study)->run({&request, 1})[0].failure,
              HasSubstr("above 1350 C"));
}

TEST(Oven, AHeldBarTakesTheReducedPower) {
  const auto solved = solve(make_heat_model, example("oven-holding"));
  // The bar is a pitch long, so 0.8 m of it is always within the 3.2 m of zone 4's coils.
  const double while_held = 0.2 * 625e3 * 0.8 / 3.2 * 300;
  EXPECT_NEAR((solved["energy"] - 2700e3 / 0.8 / 0.04) / while_held, 1, 5e-3);
  EXPECT_GT(solved["core_after_hold"], solved["surface_after_hold"]);
}

/// |J1(z)|^2, from its power series.
double bessel_squared(std::complex<double> z) {
  std::complex<double> sum = 0;
  for (int k = 1; k < 80; ++k) {
    sum = 1.0 - sum * z * z / (4.0 * (80 - k) * (81 - k));
  }
  return std::norm(sum * z / 2.0);
}

TEST(SkinEffect, ARoundBarIsHeatedAsBesselsFunctionSays) {
  const auto study =
      example("oven", {{"order = 1", "order = 2"}, {"length = 1 }", "faceted = 0, layers = 2 }"}});
  const auto model = study.root.at("model").section();
  const fem::Geometry geometry(model, study.inputs);
  const fem::Mesh& mesh = *geometry.reference().mesh;
  const auto extrusion = fem::heat::find_extrusion(mesh, 0).value();
  const fem::Selection wall(model.sections("induction")[0], study.inputs);
  fem::heat::SkinEffect skin(mesh, extrusion, wall.faces(mesh, {}));
  for (const double depth : {0.05, 0.017, 0.005, 0.0025}) {
    // The mean of r^2, weighted by the heating, as a depth below the surface.
    const auto shares = skin.shares(depth);
    double mean = 0;
    for (int node = 0; node < mesh.node_count(); ++node)
      if (extrusion.plane_of(node) == 0)
        mean += shares[extrusion.column_of(node)] * mesh.points[node].tail<2>().squaredNorm();
    double moment = 0;
    double total = 0;
    for (int i = 0; i < 5000; ++i) {
      const double r = (i + 0.5) * 1e-5;
      const double heat = r * bessel_squared(std::complex(r, -r) / depth);
      moment += heat * r * r;
      total += heat;
    }
    EXPECT_NEAR((0.05 - std::sqrt(mean)) / (0.05 - std::sqrt(moment / total)), 1, 0.01) << depth;
  }
}

}  // namespace
}  // namespace fieldcast::test
