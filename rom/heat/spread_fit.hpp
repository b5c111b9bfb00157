#pragma once

#include <vector>

#include "runtime/heat/network_spread.hpp"

namespace fieldcast::rom {

/// A measured error, with the model's error indicators at that instant.
struct ErrorSample {
  ErrorIndicators indicators;
  double error = 0;
};

/// Fits the weights of the indicators in the error variance by maximum likelihood, and scales them
/// to cover the largest errors. The square of `least_sd` is added to the variance.
[[nodiscard]] ErrorIndicators::Weights fit_spread(std::span<const ErrorSample> samples,
                                                  double least_sd);

}  // namespace fieldcast::rom
