#include <cmath>
#include <numbers>

#include "tests/app/program.hpp"

namespace fieldcast::test {
namespace {

/// A uniform, slender mast. It is clamped at z = -10, and its top is at z = 10.
class Masts : public ProgramTest {
 protected:
  static constexpr double length = 20, per_length = 8, rigidity = 2e11 * 1e-7;

  void SetUp() override {
    scratch.write("mast.geo",
                  "Point(1) = {0, 0, -10}; Point(2) = {0, 0, 10}; Line(1) = {1, 2};\n"
                  "Transfinite Curve{1} = 41; Physical Curve(\"mast\") = {1};\n"
                  "Physical Point(\"foot\") = {1}; Physical Point(\"interface\") = {2};\n");
    scratch.write("mast.toml", study_);
  }

  const std::string study_ = R"([model]
type = "modal"
geometry = "mast.geo"
materials = [{ youngs_modulus = 2e11, poisson_ratio = 0.3, density = 8000 }]
supports = [{ on = "foot", fix = "all" }]
damping = { ratio = 0.02 }
[[model.beams]]
on = "mast"
orientation = [1, 0, 0]
section = { type = "general", area = 1e-3, iy = 1e-7, iz = 2e-7, torsion_constant = 2e-7 }
)";
};

TEST_F(Masts, ASuperelementHasTheMatricesOfACubicBeam) {
  const auto made = json_of("superelement mast.toml --at 0 0 10 --modes 4 --to se.dat");
  const auto near = [&](const char* key, int row, int column, double exact) {
    EXPECT_NEAR(made[key][row][column], exact, 1e-4 * std::abs(exact)) << key << row << column;
  };
  const double mass = per_length * length,
               angular = 22.37329 / 400 * std::sqrt(rigidity / per_length);
  near("stiffness", 0, 0, 12 * rigidity / std::pow(length, 3));
  near("stiffness", 0, 4, -6 * rigidity / (length * length));
  near("stiffness", 3, 3, 8 * rigidity / length);
  near("stiffness", 6, 6, angular * angular);
  near("mass", 0, 0, 156 * mass / 420);
  near("mass", 6, 6, 1);
  near("damping", 6, 6, 0.04 * angular);
  near("weight", 0, 2, -9.80665 * mass / 2);
  near("weight_stiffness", 0, 0, -0.6 * 9.80665 * per_length);
  EXPECT_NEAR(made["frequencies"][0],
              3.516015 / 400 * std::sqrt(rigidity / per_length) / (2 * std::numbers::pi), 1e-5);
  EXPECT_THAT(text_of("se.dat"), testing::HasSubstr("!Dimension: 10\n"));
  EXPECT_EQ(lines_in("se.dat"), 2 + 4 * 12 + 3);

  // A turn about a point 2 higher also moves the top sideways.
  EXPECT_NEAR(
      json_of("superelement mast.toml --at 0 0 12 --modes 0 --to se.dat")["stiffness"][0][4],
      -6 * rigidity / (length * length) - 24 * rigidity / std::pow(length, 3), 0.01);
  EXPECT_THAT(fieldcast("superelement mast.toml --interface foot --at 0 0 0 --to se.dat").errors,
              testing::HasSubstr("Remove its supports"));
}

TEST_F(Masts, TowerModesAreACantileversAndChangeNothingElse) {
  std::string tower = "A tower\r\nof two titles\r\n   1.0   AdjTwMa - A factor\r\n";
  for (const auto* name : {"FAM1", "FAM2", "SSM1", "SSM2"})
    for (int power = 2; power <= 6; ++power)
      tower += fmt::format(" 0.2 Tw{}Sh({})\r\n", name, power);
  scratch.write("tower.dat", tower);
  const auto modes = json_of("tower-modes mast.toml --elastodyn tower.dat --to new.dat")["modes"];
  for (int i = 0; i < 4; ++i) {
    const double root = i % 2 == 0 ? 1.875104 : 4.694091;
    const auto exact = [&](double x) {
      return std::cosh(root * x) - std::cos(root * x) -
             (std::cosh(root) + std::cos(root)) / (std::sinh(root) + std::sin(root)) *
                 (std::sinh(root * x) - std::sin(root * x));
    };
    for (const double x : {0.2, 0.5, 0.8, 1.0}) {
      double sum = 0;
      for (int k = 0; k < 5; ++k)
        sum += modes[i]["coefficients"][k].get<double>() * std::pow(x, k + 2);
      EXPECT_NEAR(sum, exact(x) / exact(1), 0.005) << i << " at " << x;
    }
    for (const double coefficient : modes[i]["coefficients"])
      tower = replaced(tower, " 0.2 ", fmt::format(" {:.7f} ", coefficient));
  }
  EXPECT_NEAR(modes[2]["frequency"].get<double>() / modes[0]["frequency"].get<double>(),
              std::sqrt(2), 1e-4);
  EXPECT_EQ(text_of("new.dat"), tower);
}

TEST_F(Masts, TheFirstTowerModeMayMostlyRockItsFoundation) {
  scratch.write("mast.toml", replaced(study_, R"(fix = "all" }])",
                                      R"(fix = "x y z rz" }]
springs = [{ on = "foot", stiffness = { rx = 500, ry = 300 } }])"));
  std::string tower = "A tower\nof two titles\n   1.0   AdjTwMa - A factor\n";
  for (const auto* name : {"FAM1", "FAM2", "SSM1", "SSM2"})
    for (int power = 2; power <= 6; ++power) tower += fmt::format(" 0.2 Tw{}Sh({})\n", name, power);
  scratch.write("tower.dat", tower);
  const auto modes = json_of("tower-modes mast.toml --elastodyn tower.dat --to new.dat")["modes"];
  for (int i = 0; const int mode : {1, 3, 2, 4}) EXPECT_EQ(modes[i++]["mode"], mode);
}

}  // namespace
}  // namespace fieldcast::test
