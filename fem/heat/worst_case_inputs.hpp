#pragma once

#include "fem/heat/description.hpp"
#include "fem/mesh/geometry.hpp"

namespace fieldcast::fem::heat {

/// The corner of the inputs' ranges at which the heated or cooled skin is thinnest, if it is much
/// thinner there than at the nominal inputs. Those that shape the body stay nominal. `temperature`
/// is one that the body is likely to have somewhere.
[[nodiscard]] std::optional<std::vector<double>> worst_case_inputs(const Description& description,
                                                                   const Geometry& geometry,
                                                                   std::span<const Input> inputs,
                                                                   double temperature);

}  // namespace fieldcast::fem::heat
