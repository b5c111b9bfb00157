#pragma once

#include <string>

#include "updating/inference/chains.hpp"
#include "updating/inference/misfit.hpp"

namespace fieldcast::updating {

struct Posterior {
  Matrix points;               ///< A row for each sample.
  std::vector<Mixing> mixing;  ///< For each parameter.
  /// The root-mean-square error of the emulated log likelihood, at points that it was not trained
  /// on.
  double emulation_error = 0;
  int model_points = 0;  ///< The number of model evaluations that trained the emulator.
  std::vector<std::string> warnings;
};

/// Samples the posterior around a solution. The chains run on an emulator of the residuals, which
/// is checked against the model and retrained at posterior samples until the two agree.
[[nodiscard]] Posterior sample_posterior(Misfit& misfit, const Parameters& parameters,
                                         const Solution& solution, int count, std::uint64_t seed);

/// In plain words, which parameters the data leave open or cannot tell apart. `slopes` are
/// whitened.
[[nodiscard]] std::vector<std::string> identifiability(const Parameters& parameters,
                                                       const Matrix& slopes);

}  // namespace fieldcast::updating
