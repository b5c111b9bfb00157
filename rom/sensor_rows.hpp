#pragma once

#include "fem/solid/quantities.hpp"

namespace fieldcast::rom {

[[nodiscard]] std::size_t sensor_row_count(const fem::Quantity& quantity);

/// The value of a point quantity in each of the `nodal` shapes, laid out as ModalSensor::rows.
[[nodiscard]] std::vector<double> sensor_rows(const fem::Quantity& quantity,
                                              const fem::Solid& solid, const fem::Vectors& nodal);

}  // namespace fieldcast::rom
