#pragma once

#include "fem/heat/monitors.hpp"
#include "fem/heat/run_history.hpp"

namespace fieldcast::fem::heat {

/// Repeats a run with steps at least twice as long as those of `time_level`. `guess` is the initial
/// guess for a steady solve. Collective.
[[nodiscard]] RunHistory run_in_longer_steps(const Problem& problem,
                                             std::span<const Monitor> monitors, double guess,
                                             int time_level);

/// The time error that a comparison with the `longer` run may miss: the two may agree by chance, or
/// both step over an extreme. `scale_per_kelvin` converts a temperature error to the monitor's
/// unit.
[[nodiscard]] double hidden_time_error(const RunHistory& longer, std::span<const Monitor> monitors,
                                       std::size_t index, double scale_per_kelvin);

}  // namespace fieldcast::fem::heat
