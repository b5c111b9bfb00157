#pragma once

#include <vector>

#include "runtime/heat/network_spread.hpp"

namespace fieldcast::rom {

/// An error that was measured, and the signs that the model showed at that instant.
struct Miss {
  ErrorIndicators signs;
  double error = 0;
};

/// The weights with which the signs give a variance that covers such errors. It is the likeliest
/// in form, and then scaled so that the worst of them is no surprise. `least_sd` is added to it.
[[nodiscard]] ErrorIndicators::Weights fit_spread(std::span<const Miss> misses, double least_sd);

}  // namespace fieldcast::rom
