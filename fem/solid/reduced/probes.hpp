#pragma once

#include "fem/solid/system.hpp"

namespace fieldcast::fem {

inline constexpr int probe_count = 16;

/// This rank's rows of random displacements whose covariance is K⁻¹. The mean square of a load's
/// work on them estimates fᵀ K⁻¹ f without a solve. The estimate is ten times too small for about
/// one load in 500,000. Collective.
[[nodiscard]] Vectors energy_probes(System& system);

}  // namespace fieldcast::fem
