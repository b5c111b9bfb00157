#pragma once

#include <memory>

#include "fem/heat/extrusion.hpp"

namespace fieldcast::fem::heat {

/// Where eddy currents heat a long bar of any cross-section, in a field along its axis. In the
/// section the field obeys  laplace(H) = 2i H / depth^2,  with H = 1 on the wall, and the heating
/// is in proportion to |grad H|^2. For a circle that is the classical Bessel profile.
class SkinEffect {
 public:
  /// `wall` holds the faces along the bar that the coil surrounds.
  SkinEffect(const Mesh& mesh, const Extrusion& extrusion, const Cells& wall);
  ~SkinEffect();

  /// The share of the power that each column of nodes takes at this skin depth.
  [[nodiscard]] std::vector<double> shares(double depth);

 private:
  class CrossSection;
  std::unique_ptr<CrossSection> section_;
};

}  // namespace fieldcast::fem::heat
