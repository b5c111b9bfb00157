#pragma once

#include "core/error.hpp"
#include "runtime/validity/domain.hpp"
#include "surrogate/fit.hpp"

namespace fieldcast {

struct FittedOutput {
  Response response;
  OutputFit report;
};

/// Fits, calibrates and scores one output.
[[nodiscard]] FittedOutput fit_output(const TrainingData& data, const Box& box, std::size_t output,
                                      const FitOptions& options, const Notify& note);

}  // namespace fieldcast
