#pragma once

#include "fem/solid/quantities.hpp"

namespace fieldcast::rom {

[[nodiscard]] std::size_t sensor_row_count(const fem::Quantity& quantity);

/// What a quantity at a point reads in each of the `nodal` shapes, as ModalSensor::rows.
[[nodiscard]] std::vector<double> sensor_rows(const fem::Quantity& quantity,
                                              const fem::Solid& solid, const fem::Vectors& nodal);

}  // namespace fieldcast::rom
