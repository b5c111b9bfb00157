#pragma once

#include "fem/heat/description.hpp"
#include "fem/mesh/geometry.hpp"

namespace fieldcast::fem::heat {

/// The corner of the input ranges with the thinnest thermal boundary layer, if that is much thinner
/// than at the nominal inputs. Shape inputs stay nominal. `temperature` is a typical temperature of
/// the body.
[[nodiscard]] std::optional<std::vector<double>> worst_case_inputs(const Description& description,
                                                                   const Geometry& geometry,
                                                                   std::span<const Input> inputs,
                                                                   double temperature);

}  // namespace fieldcast::fem::heat
