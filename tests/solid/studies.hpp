#pragma once

#include <numbers>

#include "core/error.hpp"
#include "tests/fem/fixtures.hpp"

namespace fieldcast::test {

using std::numbers::pi;

/// A model of block_geo, or another "part.geo", with the given further keys, of one material.
inline std::string part(const std::string& keys, double modulus = 200e9, double poisson = 0.3,
                        double density = 8000) {
  return fmt::format(
      "[model]\ngeometry = 'part.geo'\nmaterials = [{{ youngs_modulus = {:e}, poisson_ratio = {}, "
      "density = {:e}, thermal_expansion = 1e-5 }}]\n{}\n",
      modulus, poisson, density, keys);
}

/// Every face of the block slides on a wall.
inline const std::string sliding_walls = R"(
  supports = [{ on = ["x0", "x1"], fix = "x" }, { on = ["y0", "y1"], fix = "y" }, { on = ["z0", "z1"], fix = "z" }]
)";
inline const std::string clamped = "supports = [{ on = 'x0', fix = 'xyz' }]\n";

inline Solved solve_text(ModelMaker make, const std::string& study,
                         const std::string& geometry = block_geo) {
  return solve(make, StudyFolder(study, geometry).study);
}

inline std::string error_in(ModelMaker make, const std::string& study,
                            const std::string& geometry = block_geo) {
  return error_of([&] { static_cast<void>(make_model(make, StudyFolder(study, geometry).study)); });
}

inline Solved solve_example(ModelMaker make, const std::string& name) {
  return solve(make, Study(source_path("examples/verification") / (name + ".toml")));
}

/// Of a clamped beam of steel 1 m long, by Euler and Bernoulli.
inline double cantilever_frequency(double depth) {
  return 3.51602 / (2 * pi) * depth * std::sqrt(200e9 / 12 / 8000);
}

MATCHER_P(Within, tolerance, "") {
  return std::abs(std::get<0>(arg) / std::get<1>(arg) - 1) < tolerance;
}

inline auto each_within(double tolerance, const std::vector<double>& expected) {
  return testing::Pointwise(Within(tolerance), expected);
}

}  // namespace fieldcast::test
