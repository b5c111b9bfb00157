#pragma once

#include "fem/solid/solid.hpp"

/// The sizes of effects that the elements leave out, and that no finer mesh would bring in.
namespace fieldcast::fem {

/// For each column of nodal `shapes`, twice the energy with which open sections would resist
/// warping.
[[nodiscard]] Eigen::RowVectorXd warping_energies(const Solid& solid, const Vectors& shapes);

/// The greatest relative difference of the modulus at the edge of a shell's or beam's section from
/// that in its middle, at any time of a heat study.
[[nodiscard]] double modulus_spread(const Solid& solid);

/// The share by which nodal `displacements` change the centrifugal forces of the solid's spin.
[[nodiscard]] double centrifugal_growth(const Solid& solid, const Vectors& displacements);

}  // namespace fieldcast::fem
