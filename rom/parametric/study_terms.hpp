#pragma once

#include "fem/solid/quantities.hpp"

/// Affine decompositions of a solid's loads and gauges, with the study's formulas as coefficients.
/// As with fem::AffineDecomposition, they hold while the non-affine inputs keep the solid's values,
/// and the list of terms does not depend on those values. All calls are collective.
namespace fieldcast::rom {

/// The inputs on which the matrices, loads or gauges do not depend affinely.
[[nodiscard]] std::vector<std::size_t> nonaffine_inputs(const fem::Structure& structure,
                                                        std::span<const fem::Quantity> gauges,
                                                        bool prestressed);

struct LoadTerm {
  std::string factor;
  fem::Vectors loads;  ///< This rank's share.
};
[[nodiscard]] std::vector<LoadTerm> load_terms(const fem::Solid& solid);

struct ScalarTerm {
  std::string factor;
  double value = 0;
};
[[nodiscard]] std::vector<ScalarTerm> own_mass_terms(const fem::Solid& solid);

/// One affine term of a point gauge: `factor` times the gauge's reading in `solid`.
struct GaugeTerm {
  std::size_t gauge;
  std::string factor;
  const fem::Solid& solid;
  bool applies;          ///< False if the gauge lies in another material, so that the term is zero.
  bool thermal = false;  ///< Whether the term is the thermal stress at zero displacement.
};
void for_each_gauge_term(const fem::Solid& solid, std::span<const fem::Quantity> gauges,
                         const std::function<void(const GaugeTerm&)>& visit);

}  // namespace fieldcast::rom
