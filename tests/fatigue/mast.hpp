#pragma once

#include <complex>

#include "fatigue/fatigue_model.hpp"
#include "tests/solid/pieces.hpp"

/// A nearly weightless beam from z = -20 to 90 with a point mass at its top, which has one mode in
/// each direction.
namespace fieldcast::test::mast {

inline constexpr double height = 110, mass = 3e5, soft = 2e13, rigid = 2e19;
/// The stiffness of the soft mast's top. The tube is so slender that shear adds 0.02%.
inline const double stiffness = 3 * soft * pi / 64 * (1 - std::pow(0.9, 4)) / std::pow(height, 3);

inline const std::string geometry =
    piece::line("tube", {0, 0, -20}, {0, 0, height}, 22) +
    R"(Physical Point("base") = {p}; Physical Point("top") = {p + 1};)";

inline std::string study(const std::string& keys, double modulus) {
  return fmt::format(R"([model]
    geometry = "part.geo"
    materials = [{{ youngs_modulus = "{:e} Pa", poisson_ratio = 0.3, density = "0.1 kg/m^3" }}]
    beams = [{{ on = "tube", section = {{ type = "tube", diameter = 1, wall = 0.05 }} }}]
    supports = [{{ on = "base", fix = "all" }}]
    masses = [{{ on = "top", mass = {} }}]
    {})",
                     modulus, mass, keys);
}

inline Solved solved(const std::string& keys, double modulus) {
  return solve_text(fatigue::make_fatigue_model, study(keys, modulus), geometry);
}

/// The spring's force for each unit of a steady load of that angular frequency. `resistance` is the
/// imaginary part of the dynamic stiffness.
inline std::complex<double> amplification(double angular, double resistance) {
  return stiffness / std::complex(stiffness - mass * angular * angular, resistance);
}

}  // namespace fieldcast::test::mast
