#pragma once

#include <string>

#include "updating/inference/chains.hpp"
#include "updating/inference/misfit.hpp"

namespace fieldcast::updating {

struct Posterior {
  Matrix points;               ///< A row for each sample.
  std::vector<Mixing> mixing;  ///< For each parameter.
  /// How far the logarithm of the density that was sampled is from the model's own: the spread of
  /// their difference over fresh samples.
  double emulation_error = 0;
  int model_points = 0;  ///< At which the model was run for that.
  std::vector<std::string> warnings;
};

/// Samples the posterior about a solution. The chains run on an emulator of the misfit, which is
/// checked against the model at samples and taught those, until the two agree.
[[nodiscard]] Posterior sample_posterior(Misfit& misfit, const Parameters& parameters,
                                         const Solution& solution, int count, std::uint64_t seed);

/// In plain words, which parameters the data leave open or cannot tell apart. `slopes` are
/// whitened.
[[nodiscard]] std::vector<std::string> identifiability(const Parameters& parameters,
                                                       const Matrix& slopes);

}  // namespace fieldcast::updating
