#pragma once

#include "fem/solid/system.hpp"

namespace fieldcast::fem {

inline constexpr int probe_count = 16;

/// This rank's share of some random displacements whose covariance is the system's flexibility.
/// The mean square of the work that a load does on them estimates twice its strain energy, without
/// a solve; that is a tenth of the truth or less about once in 500,000 loads. Collective.
[[nodiscard]] Vectors energy_probes(System& system);

}  // namespace fieldcast::fem
