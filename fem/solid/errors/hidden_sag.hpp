#pragma once

#include "fem/mesh/surface_map.hpp"
#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

/// How far each linear shell cell would bend between its corners, under its own share of the loads.
/// Where beams or supports hold those corners, no recovery of the stresses can show that.
struct HiddenSag {
  HiddenSag(const Solid& solid, const SurfaceMap& surface, double time);

  Eigen::VectorXd deflections;
  Eigen::VectorXd stresses;
  Eigen::VectorXd energies;  ///< Twice the strain energy.
};

}  // namespace fieldcast::fem
