#pragma once

#include "fem/heat/gauges.hpp"
#include "fem/heat/run_history.hpp"

namespace fieldcast::fem::heat {

/// Runs a problem anew, in steps at least twice as long as those of a Fidelity::time. `guess` is as
/// for a Run. Collective.
[[nodiscard]] RunHistory run_in_longer_steps(const Problem& problem, std::span<const Gauge> gauges,
                                             double guess, int time_level);

/// The time steps' error in one gauge that the change to such a run may not show: the two may agree
/// by chance, and both may step over an extreme. `scale_per_kelvin` turns an error of temperature
/// into one of the gauge.
[[nodiscard]] double hidden_time_error(const RunHistory& longer, std::span<const Gauge> gauges,
                                       std::size_t index, double scale_per_kelvin);

}  // namespace fieldcast::fem::heat
