#pragma once

#include "fem/heat/problem.hpp"

namespace fieldcast::fem::heat {

/// The heat of fluxes and sources that are so narrow that they slip between the quadrature points
/// of a mesh. It is found only to within a factor of a few, which is enough to show that the mesh
/// is too coarse there.
class NarrowLoads {
 public:
  struct Peak {
    int term;  ///< An index into Description::terms.
    int node;  ///< In the mesh's numbering.
    double power;
  };

  /// `temperature` is given to the laws that take one. The problem must outlive this.
  NarrowLoads(const Problem& problem, double temperature);

  /// Gives the same peaks on every rank.
  [[nodiscard]] std::vector<Peak> at(double time);

 private:
  struct Supply {
    int term;
    const Law* law;
    Cells patches;
    std::optional<std::vector<Peak>> peaks;
  };

  const Problem& problem_;
  double temperature_;
  std::vector<Supply> supplies_;
};

}  // namespace fieldcast::fem::heat
