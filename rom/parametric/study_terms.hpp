#pragma once

#include "fem/solid/quantities.hpp"

/// A solid's loads and gauges, as sums of fixed parts times the study's own formulas. As with
/// fem::AffineDecomposition, the sums hold wherever the entangled inputs have the solid's values,
/// and which terms there are does not depend on those values. All calls are collective.
namespace fieldcast::rom {

/// The inputs that do more than scale parts of the matrices, loads and gauges.
[[nodiscard]] std::vector<std::size_t> entangled_inputs(const fem::Structure& structure,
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

/// One term of a gauge at a point: what it reads in a stand-in for the solid.
struct GaugeTerm {
  std::size_t gauge;
  std::string factor;
  const fem::Solid& solid;
  bool applies;          ///< False if the gauge lies in another material, so that the term is zero.
  bool thermal = false;  ///< Whether it is the reading without motion, rather than that of motion.
};
void for_each_gauge_term(const fem::Solid& solid, std::span<const fem::Quantity> gauges,
                         const std::function<void(const GaugeTerm&)>& visit);

}  // namespace fieldcast::rom
