#pragma once

#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

/// Ascending times, between which the loads change almost in a straight line. They are close enough
/// to keep each impulse, and so far more than the corners at which a time step would have to end.
[[nodiscard]] std::vector<double> break_times(const Solid& solid, double duration);

}  // namespace fieldcast::fem
