#include <boost/math/quadrature/gauss.hpp>
#include <boost/math/tools/roots.hpp>

#include "core/files.hpp"
#include "tests/solid/pieces.hpp"

namespace fieldcast::test {
namespace {

/// The tube of examples/verification, by its series of Bessel functions.
class HeatedTube {
 public:
  HeatedTube() {
    const auto outer_slope = [](double root) {
      return std::cyl_bessel_j(1, root * b) * std::cyl_neumann(0, root * a) -
             std::cyl_neumann(1, root * b) * std::cyl_bessel_j(0, root * a);
    };
    for (int n = 0; n < 12; ++n)
      roots_.push_back(boost::math::tools::bisect(outer_slope, (n + 0.1) * pi / (b - a),
                                                  (n + 0.9) * pi / (b - a),
                                                  boost::math::tools::eps_tolerance<double>(40))
                           .first);
  }

  /// At a surface, for each degree of the step.
  [[nodiscard]] double hoop_stress(double radius, double time) const {
    double excess = 0;
    for (const double root : roots_) {
      const auto shape = [root](double r) {
        return std::cyl_bessel_j(0, root * r) * std::cyl_neumann(0, root * a) -
               std::cyl_neumann(0, root * r) * std::cyl_bessel_j(0, root * a);
      };
      const double mean = mean_of(shape);
      excess += mean / mean_of([&](double r) { return shape(r) * shape(r); }) *
                (shape(radius) - mean) * std::exp(-1e-5 * root * root * time);
    }
    return 200e9 * 1.2e-5 / 0.7 * excess;
  }

  static constexpr double a = 0.05;
  static constexpr double b = 0.1;

 private:
  static double mean_of(const std::function<double(double)>& value) {
    return boost::math::quadrature::gauss<double, 30>::integrate(
               [&](double r) { return r * value(r); }, a, b) *
           2 / (b * b - a * a);
  }

  std::vector<double> roots_;
};

TEST(ThermalStress, AThickTubeThroughATransient) {
  const HeatedTube tube;
  double worst = 0;
  for (int time = 15; time < 120; ++time) worst = std::max(worst, tube.hoop_stress(0.1, time));
  const std::vector exact{tube.hoop_stress(0.05, 15), tube.hoop_stress(0.05, 120),
                          tube.hoop_stress(0.1, 15), worst};
  const Study study(source_path("examples/verification/tube-stress.toml"));
  const auto solved =
      solve(*make_model(fem::make_static_model, study), {.inputs = {300}, .estimate_errors = true});
  for (int i = 0; i < 4; ++i) {
    EXPECT_NEAR(solved.outputs[i] / (280 * exact[i]), 1, 0.01) << i;
    EXPECT_NEAR(solved.outputs[i], 280 * exact[i], solved.errors[i].half_width) << i;
  }
}

/// The key that loads a structure with a steady heat study, which is written to `folder`.
std::string heated_by(const Scratch& folder, const std::string& keys, const std::string& geometry) {
  static_cast<void>(folder.write("heat.geo", geometry));
  const auto file = folder.write(
      "heat.toml",
      "[model]\ntype = 'heat'\ngeometry = 'heat.geo'\nmaterials = [{ conductivity = 40 }]\n" +
          keys);
  return fmt::format("temperature_from = '{}'\nstress_free_temperature = 20\n", file.string());
}

TEST(ThermalStressRanks, AThickTubeInSteadyConduction) {
  const Scratch folder;
  const auto geometry = read_file(source_path("examples/verification/tube.geo"));
  const auto heat = heated_by(folder, R"(
    parameters = { through = 7, around = 7 }
    boundaries = [{ where = "x^2 + y^2 <= 0.05^2", temperature = 120 }, { where = "x^2 + y^2 >= 0.1^2", temperature = 20 }])",
                              geometry);
  const double mean = 100 * (0.5 / std::log(2) - 1.0 / 3);
  piece::expect_exact(fem::make_static_model, part(heat + R"(
    supports = [{ where = "x <= 0", fix = "x" }, { where = "y <= 0", fix = "y" }, { where = "z <= 0", fix = "z" }, { where = "z >= 0.01", fix = "z" }])"),
                      geometry,
                      {{"stress_yy", "at = [0.05, 0, 0]", 2e6 / 0.7 * (mean - 100)},
                       {"stress_yy", "at = [0.1, 0, 0]", 2e6 / 0.7 * mean},
                       {"displacement_x", "at = [0.1, 0, 0]", 1.3e-5 * mean * 0.1}},
                      {0.01});
}

const std::string hot_end =
    "boundaries = [{ on = 'bx0', temperature = 20 }, { on = 'bx1', temperature = 420 }]";

// The bar's compliance is the mean of 1 / E, and its free growth is the mean of alpha (T - 20).
TEST(ThermalStress, PropertiesDependOnTheTemperature) {
  const Scratch folder;
  const auto heat = heated_by(folder, hot_end, piece::box("b", {0, 0, 0}, {1, 0.1, 0.1}, 3));
  const double stress = -1e-5 * (200 + 400 * 400 / 3e3) * 200e9 / 1.2;
  const auto keys = "[model]\ngeometry = 'part.geo'\n" + heat + R"x(
    materials = [{ youngs_modulus = "200e9 / (1 + (T - 20) / 1000)", poisson_ratio = 0, thermal_expansion = "1e-5 * (1 + (T - 20) / 1000)" }]
    )x";
  piece::expect_exact(fem::make_static_model, keys + R"(
    rods = [{ on = "r", area = 1e-4 }]
    supports = [{ on = ["r0", "r1"], fix = "xyz" }])",
                      piece::line("r", {0, 0.05, 0.05}, {1, 0, 0}, 8),
                      {{"axial_force", "at = [0.5, 0.05, 0.05]", stress * 1e-4}}, {5e-3});
  piece::expect_exact(fem::make_static_model, keys + R"(
    supports = [{ on = ["bx0", "bx1"], fix = "x" }, { on = "by0", fix = "y" }, { on = "bz0", fix = "z" }])",
                      piece::box("b", {0, 0, 0}, {1, 0.01, 0.01}, 16),
                      {{"reaction_x", "on = 'bx1'", stress * 1e-4}}, {1e-3, 1e-4});
}

TEST(ThermalStress, ASectionsPropertiesVaryWithItsTemperature) {
  const Scratch folder;
  const auto heat = heated_by(folder, hot_end, piece::box("b", {-0.05, -1, -1}, {0.1, 2, 2}));
  const auto study = [&](const std::string& material, const std::string& fixed) {
    return fmt::format(R"(
      [model]
      geometry = "part.geo"
      materials = [{{ poisson_ratio = 0, {} }}]
      beams = [{{ on = "c", section = {{ type = "rectangle", width = 0.1, height = 0.05 }} }}]
      supports = [{{ on = {}, fix = "all" }}]
      {})",
                       material, fixed, heat);
  };
  const auto beam = piece::line("c", {0, 0, 0}, {0, 1, 0});
  // The faces have thermal strains of 0 and 5.6e-3, and a parabola between them bends nothing.
  piece::expect_exact(
      fem::make_static_model,
      study("youngs_modulus = 200e9, thermal_expansion = '1e-5 * (1 + (T - 20) / 1000)'", "'c0'"),
      beam, {{"displacement_x", "", -5.6e-2 / 2}});
  const auto held = piece::expect_exact(
      fem::make_static_model,
      study("youngs_modulus = '200e9 - 1e7 * (T - 20)', thermal_expansion = 1e-5", "['c0', 'c1']"),
      beam, {{"stress_yy", "", -196e9 * 4e-3}}, {0.02});
  EXPECT_TRUE(held.errors[0].ok());
}

// The faces' moduli are 100 and 300 GPa, which lowers the bending stiffness by a twelfth.
TEST(ThermalStress, TheBandAllowsForAModulusThatAFormulaVariesAcrossASection) {
  const StudyFolder files(R"(
    [model]
    geometry = "part.geo"
    materials = [{ poisson_ratio = 0, youngs_modulus = "200e9 - 1e9 * T", thermal_expansion = 0 }]
    stress_free_temperature = 0
    temperature = "20000 * x"
    beams = [{ on = "c", section = { type = "rectangle", width = 0.01, height = 0.01 } }]
    supports = [{ on = "c0", fix = "all" }]
    loads = [{ on = "c1", force = [1, 0, 0] }]
    [outputs]
    tip = { quantity = "displacement_x" })",
                          piece::line("c", {0, 0, 0}, {0, 1, 0}));
  const auto solved =
      solve(*make_model(fem::make_static_model, files.study), {.estimate_errors = true});
  EXPECT_NEAR(solved["tip"], 4 / 200e9 / 1e-8 * 12 / 11, solved.errors[0].half_width);
  EXPECT_FALSE(solved.errors[0].ok());
}

TEST(ThermalStress, AStructureOutsideTheHeatedBodyIsRefused) {
  const Scratch folder;
  const auto heat = heated_by(folder, hot_end, piece::box("b", {0, 0, 0}, {0.5, 1, 1}));
  EXPECT_THAT(error_of([&] { solve_text(fem::make_static_model, part(heat + clamped)); }),
              testing::HasSubstr("outside its body"));
}

TEST(ThermalStress, TheYieldRatioIsAnOutputWithALimit) {
  const StudyFolder files(R"(
    [model]
    geometry = "part.geo"
    temperature = 100
    materials = [{ youngs_modulus = 200e9, poisson_ratio = 0.3, thermal_expansion = 1e-5, yield_strength = "250 MPa" }]
    supports = [{ on = ["x0", "x1"], fix = "x" }, { on = "y0", fix = "y" }, { on = "z0", fix = "z" }])");
  EXPECT_NEAR(solve(fem::make_static_model, files.study)["yield_ratio"], 0.8, 1e-6);
}

}  // namespace
}  // namespace fieldcast::test
