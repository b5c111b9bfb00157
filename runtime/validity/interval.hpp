#pragma once

#include "runtime/predictor.hpp"
#include "runtime/response.hpp"

namespace fieldcast {

/// With the 95% interval of a normal law.
[[nodiscard]] inline Estimate estimate_of(double mean, double sd) {
  return {mean, sd, mean - interval_reach * sd, mean + interval_reach * sd};
}

}  // namespace fieldcast
